"""Checks of a knowledge base against its own tests."""
