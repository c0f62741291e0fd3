"""`--method maxent`: a weighted file, for boundaries or for labels."""

from threadpoolctl import threadpool_limits

from ruledsl.induce.methods.maxent.boundaries import learn_boundaries
from ruledsl.induce.methods.maxent.labels import learn_labels
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import RuleFile


def induce(task: Task) -> RuleFile:
    with threadpool_limits(1):  # sums, and so the file, must not depend on the number of cores
        return learn_boundaries(task) if task.segments else learn_labels(task)
