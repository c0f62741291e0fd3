"""Learning `tag` and `slot` statements."""

from ruledsl.induce.annotations.learner import learn_annotations

__all__ = ["learn_annotations"]
