"""Scores knowledge against examples, and cross-validates any fitting function."""
