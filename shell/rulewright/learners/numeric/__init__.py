"""Learners that weigh, measure or tabulate features, and the one encoding of columns that they share."""
