"""The checked, immutable Program: types, resolved names, dependencies."""
