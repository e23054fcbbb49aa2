"""Small changes to rules that a person wrote, and what each would gain on a table of right answers."""
