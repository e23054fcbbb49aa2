"""Rulewright beside its peers, on the same generated work in one run."""
