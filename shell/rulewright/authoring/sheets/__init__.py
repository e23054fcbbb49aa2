"""Decision tables to and from spreadsheets."""
