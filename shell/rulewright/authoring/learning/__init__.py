"""Writes what a learner found into a file, beside what a person wrote, and knows the two apart later."""
