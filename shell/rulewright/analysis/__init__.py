"""Checks a knowledge base, runs its tests, and compares it with another version."""
