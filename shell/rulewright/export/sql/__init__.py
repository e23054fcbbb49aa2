"""A knowledge base as one SQL query. Only this package needs sqlglot."""
