"""Runs a Program: one case, a table, or the next question of a consultation."""
