"""How the language looks. The named colours are those of the theme."""

from rulewright.authoring.services.highlighting import Role

STYLES = {
    Role.KEYWORD: "bold magenta",
    Role.DECLARATION: "bold",
    Role.VALUE: "cyan",
    Role.RULE: "bold blue",
    Role.RELATION: "blue",
    Role.FIELD: "italic",
    Role.TYPE: "italic blue",
    Role.VARIABLE: "yellow",
    Role.NUMBER: "yellow",
    Role.TEXT: "green",
    Role.COMMENT: "dim italic",
}
MISTAKE, WARNING = "red", "yellow"
