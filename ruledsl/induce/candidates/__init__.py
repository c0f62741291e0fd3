"""The conditions that a learner chooses from, as the columns of a sparse matrix."""
