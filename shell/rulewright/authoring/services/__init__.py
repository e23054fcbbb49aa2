"""What an editor needs to know of the language. The workbench and the language server both use it."""
