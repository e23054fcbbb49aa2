"""A knowledge base as HTML, in plain English: the page for reviewers, and display in notebooks."""
