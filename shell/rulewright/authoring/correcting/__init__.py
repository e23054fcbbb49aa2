"""Mends rules that a person wrote: from one wrong case, or from a table of right answers."""
