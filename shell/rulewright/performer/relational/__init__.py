"""Working memory: relations, the rules that conclude facts, and productions."""
