"""HTML for people who do not use a terminal: the page for reviewers, and display in notebooks."""
