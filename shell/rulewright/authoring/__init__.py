"""Writing learned knowledge as a file that a person can edit."""
