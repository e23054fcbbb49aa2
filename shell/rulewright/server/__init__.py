"""A knowledge base as a web service."""
