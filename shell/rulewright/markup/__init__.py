"""HTML plumbing, at the bottom so that any object can show itself in a notebook."""
