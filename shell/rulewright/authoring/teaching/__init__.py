"""Adds kinds, synonyms and facts to a file, from plain sentences."""
