"""`--extend`: additions that fix a file's errors on new data, and leave its lines as they are."""

from ruledsl.induce.extending.extended import Extended
from ruledsl.induce.extending.learner import extend_file

__all__ = ["Extended", "extend_file"]
