"""Worlds to learn in by trial and error. The interface is Gymnasium's, and only its registered ids need the library."""
