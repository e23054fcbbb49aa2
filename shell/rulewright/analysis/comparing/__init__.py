"""What differs between two versions of a knowledge base: in their statements, on any case, and on a table."""
