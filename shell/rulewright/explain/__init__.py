"""How, why, why not and what if, as data."""
