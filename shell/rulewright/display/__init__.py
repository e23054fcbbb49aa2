"""Results as styled text, shared by the command line and the terminal interface."""
