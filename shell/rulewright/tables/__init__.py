"""Users' files and frames to typed columns, and back."""
