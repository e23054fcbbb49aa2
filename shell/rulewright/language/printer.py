"""Syntax tree to text. Parsing what is printed gives the same tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from unicodedata import category, east_asian_width

from rulewright.language import syntax as s
from rulewright.language.spelling import is_bare, is_label, quote

WIDTH = 100
_PARAGRAPHS = (s.Rule, s.Table, s.Production, s.Test, s.Origin)

# How tightly each form binds. A form is put in parentheses where a tighter one is needed.
_CONDITIONAL, _OR, _AND, _COMPLEX, _NOT, _COMPARISON, _SUM, _PRODUCT, _UNARY = range(9)

Replacer = Callable[[s.Node], str | None]
"""Gives other text for some nodes, as when an explanation shows a formula with its numbers put in."""


def render(node: s.Node, replacer: Replacer | None = None) -> str:
    """A condition, expression or value on one line."""
    return _Line(replacer).show(node)


def render_file(statements: Iterable[s.Statement]) -> str:
    """Statements in the standard layout: like declarations together, everything else apart."""
    pieces = []
    previous: type | None = None
    for statement in statements:
        apart = type(statement) is not previous or isinstance(statement, _PARAGRAPHS)
        pieces.append(("\n" if previous and apart else "") + render_statement(statement) + "\n")
        previous = type(statement)
    return "".join(pieces)


def render_statement(statement: s.Statement) -> str:
    return "\n".join(_lines(statement))


class _Line:
    def __init__(self, replacer: Replacer | None = None) -> None:
        self._replacer = replacer

    def show(self, node: s.Node, needed: int = _CONDITIONAL) -> str:
        if self._replacer and (replacement := self._replacer(node)) is not None:
            return replacement
        text, binding = self._form(node)
        return text if binding >= needed else f"({text})"

    def amount(self, node: s.Node) -> str:
        return self.show(node, _CONDITIONAL if isinstance(node, s.Conditional) else _SUM)

    def _joined(self, word: str, parts: Iterable[s.Node], needed: int) -> str:
        return word.join(self.show(part, needed) for part in parts)

    def _form(self, node: s.Node) -> tuple[str, int]:
        match node:
            case s.Or(parts):
                return self._joined(" or ", parts, _AND), _OR
            case s.And(parts):
                return self._joined(" and ", parts, _COMPLEX), _AND
            case s.Complex(parts):
                return self._joined(" ", parts, _UNARY), _COMPLEX
            case s.Not(operand):
                return f"not {self.show(operand, _NOT)}", _NOT
            case s.Comparison(left, operator, right):
                return self._joined(f" {operator} ", (left, right), _SUM), _COMPARISON
            case s.Has(subject, search):
                return f"{self.show(subject)} has ({self.show(search)})", _COMPARISON
            case s.Proximity(operator, parts):
                binding = _COMPARISON + ("same", "with", "adj").index(operator)
                return self._joined(f" {operator} ", parts, binding + 1), binding
            case s.Handle(variable, pattern):
                return f"{self.show(variable)} is {self.show(pattern)}", _COMPARISON
            case s.Arithmetic(operands, operators):
                binding = _SUM if operators[0] in "+-" else _PRODUCT
                first, *rest = (self.show(operand, binding + 1) for operand in operands)
                return first + "".join(f" {o} {r}" for o, r in zip(operators, rest, strict=True)), binding
            case s.Conditional(condition, then, otherwise):
                branches = f"then {self.amount(then)} else {self.amount(otherwise)}"
                return f"if {self.show(condition, _OR)} {branches}", _CONDITIONAL
        return self._atom(node), _UNARY

    def _atom(self, node: s.Node) -> str:
        match node:
            case s.Name(text, quoted):
                return text if not quoted and is_bare(text) else quote(text, "`")
            case s.Text(text):
                return quote(text)
            case s.Number(text) | s.Date(text):
                return text
            case s.Truth(value):
                return "true" if value else "false"
            case s.Unknown():
                return "unknown"
            case s.Values(members):
                return "{" + self._joined(", ", members, _UNARY) + "}"
            case s.Variable(name):
                return f"?{name}"
            case s.Wildcard():
                return "_"
            case s.Negative(operand):
                return f"-{self.show(operand, _UNARY)}"
            case s.Selector(subject, operator, items):
                shown = (self._replacer and self._replacer(subject)) or render_item(subject)
                return f"[{shown} {operator} {', '.join(map(render_item, items))}]"
            case s.Call(name, arguments):
                return f"{render(name)}({self._joined(', ', arguments, _CONDITIONAL)})"
            case s.Named(name, value):
                return f"{render(name)}: {self.show(value)}"
            case s.Over(value, condition):
                return f"{self.show(value)} for {self.show(condition)}"
        raise TypeError(f"{type(node).__name__} is not an expression")


def render_item(node: s.Node | None) -> str:
    """A name, value or range as it stands inside a selector."""
    match node:
        case None:
            return ""
        case s.Range(low, high, open_top):
            return render_item(low) + ("..<" if open_top else "..") + render_item(high)
        case s.Name(text, False) if is_label(text):
            return text
    return render(node)


def render_conclusion(conclusion: s.Conclusion) -> str:
    text = render(conclusion.subject)
    if conclusion.value is not None:
        text += f" = {_Line().amount(conclusion.value)}"
    return text + _support(conclusion)


def _support(node: s.Conclusion | s.Outcome) -> str:
    return _clause("cf", node.cf) + (f" weight {_Line().amount(node.weight)}" if node.weight else "")


def _evidence(evidence: s.Evidence) -> str:
    return f"evidence {evidence.right.text}/{evidence.covered.text}"


def _clause(keyword: str, value: s.Node | str | None) -> str:
    if value is None:
        return ""
    return f" {keyword} {quote(value) if isinstance(value, str) else render(value)}"


def _wrap(head: str, pieces: Sequence[str], indent: int = 4) -> list[str]:
    """The head and the pieces, with spaces between, in as few lines as fit."""
    lines = [head + "".join(pieces[:1])]
    for piece in pieces[1:]:
        if len(lines[-1]) + 1 + len(piece) > WIDTH:
            lines.append(" " * indent + piece)
        else:
            lines[-1] += " " + piece
    return lines


def _commas(pieces: Iterable[str], mark: str = ",") -> list[str]:
    *most, last = pieces
    return [*(piece + mark for piece in most), last]


def _enclosed(opening: str, pieces: list[str], closing: str) -> list[str]:
    pieces[0] = opening + pieces[0]
    pieces[-1] += closing
    return pieces


def _choice(choice: s.Choice) -> str:
    children = f" {{{', '.join(map(_choice, choice.children))}}}" if choice.children else ""
    synonyms = f" also {' or '.join(map(render, choice.synonyms))}" if choice.synonyms else ""
    return render(choice.value) + synonyms + children


def _type(type_: s.Type) -> list[str]:
    if isinstance(type_, s.PlainType):
        return [f"{render(type_.name)} {render_item(type_.bounds)}".rstrip()]
    values = _commas(map(_choice, type_.choices), " <" if type_.ordered else ",")
    return _enclosed("many {" if type_.many else "{", values, "}")


def _field(field: s.Field) -> str:
    clauses = _clause("ask", field.ask) + _clause("unit", field.unit)
    return f"{render(field.name)}: {' '.join(_type(field.type))}{clauses}"


def _condition(keyword: str, condition: s.Node) -> list[str]:
    """A condition, broken between its parts if it is long."""
    line = _Line()
    if isinstance(condition, s.Complex):
        pieces = [render(part) for part in condition.parts]
    elif isinstance(condition, s.And | s.Or):
        word, needed = ("and ", _COMPLEX) if isinstance(condition, s.And) else ("or ", _AND)
        pieces = [word * (at > 0) + line.show(part, needed) for at, part in enumerate(condition.parts)]
    else:
        pieces = [render(condition)]
    return _wrap(f"  {keyword} ", pieces, len(keyword) + 3)


def _action(action: s.Action) -> str:
    if action.verb == "set":
        return f"set {render(action.changes[0].name)} = {_Line().amount(action.changes[0].value)}"
    subject = f" {_Line().amount(action.subject)}" if action.subject else ""
    changes = f"({', '.join(map(render, action.changes))})" if action.changes else ""
    return action.verb + subject + changes


def render_expectation(node: s.Node) -> str:
    match node:
        case s.Claim(name, value, cf):
            return f"{render(name)} = {render(value)}{_clause('cf', cf)}"
        case s.Needs(name, inputs):
            return f"{render(name)} needs {render(inputs)}"
        case s.Fired(rule, fired):
            return f"{'' if fired else 'not '}{render(rule)} fired"
    return render(node)


def _declaration(head: str, declared: s.Input | s.Concluded, clauses: list[str]) -> list[str]:
    clauses += [_clause("unit", declared.unit), _clause("help", declared.help)]
    pieces = _type(declared.type) + [clause.lstrip() for clause in clauses if clause]
    return _wrap(f"{head} {render(declared.name)}: ", pieces)


def _rule(rule: s.Rule | s.Production) -> list[str]:
    head = f"rule {render(rule.name)}" if rule.name else "rule"
    if isinstance(rule, s.Rule):
        pieces = _commas(map(render_conclusion, rule.conclusions))
        if rule.evidence:
            pieces.append(_evidence(rule.evidence))
        lines = [head + " override" * rule.override, *_condition("if", rule.condition), *_wrap("  then ", pieces, 7)]
    else:
        actions = _wrap("  do ", _commas(map(_action, rule.actions)), 5)
        lines = [head + _clause("priority", rule.priority), *_condition("when", rule.condition), *actions]
    return lines + [" " + _clause("because", rule.because)] * (rule.because is not None)


def _cell(cell: s.Cell | s.Wildcard) -> str:
    if isinstance(cell, s.Wildcard):
        return "_"
    return f"{cell.operator} " * (cell.operator != "=") + ", ".join(map(_cell_item, cell.items))


def _cell_item(item: s.Node | None) -> str:
    if isinstance(item, s.Range):
        return _cell_item(item.low) + render_item(s.Range(None, None, item.open_top)) + _cell_item(item.high)
    return render(item) if isinstance(item, s.Name) and item.text == "_" else render_item(item)


def screen_width(text: str) -> int:
    """On screen, where a mark takes no room and a Chinese character takes two columns."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if category(c) not in ("Mn", "Me", "Cf"))


def _aligned(grid: list[list[str]], joint: str) -> list[str]:
    widths = [max(map(screen_width, column)) for column in zip(*grid, strict=True)]
    return [
        joint.join(text + " " * (width - screen_width(text)) for text, width in zip(line, widths, strict=True))
        for line in grid
    ]


def _table(table: s.Table) -> list[str]:
    cells = [list(map(render_item, table.headings)), *(list(map(_cell, row.cells)) for row in table.rows)]
    outcomes = [_commas(map(render, table.subjects))]
    outcomes += (_commas(_Line().amount(o.value) + _support(o) for o in row.outcomes) for row in table.rows)
    remarks = [
        "",
        *((f" {_evidence(r.evidence)}" if r.evidence else "") + _clause("because", r.because) for r in table.rows),
    ]
    lines = zip(_aligned(cells, " | "), _aligned(outcomes, " "), remarks, strict=True)
    head = f"table {render(table.name)}" + " override" * table.override
    return [head, *(f"  [{left}] then {right}{remark}".rstrip(" ") for left, right, remark in lines)]


def _test(test: s.Test) -> list[str]:
    lines = [f"test {quote(test.title)}"]
    if test.givens:
        lines += _wrap("  given ", _commas(map(render_expectation, test.givens)))
    if not test.expectations:
        return [*lines, "  refused"]
    return lines + _wrap("  expect ", _commas(map(render_expectation, test.expectations)))


def _origin(origin: s.Origin) -> list[str]:
    def settings(named: tuple[s.Named, ...]) -> list[str]:
        return _enclosed("(", _commas(map(render, named)), ")") if named else []

    lines = _wrap(f"learned {render(origin.goal)} by ", [render(origin.learner), *settings(origin.settings)])
    lines.append(f"  from {quote(origin.data)}")
    if origin.scores:
        lines += _wrap("  scored ", settings(origin.scores))
    if origin.wrote:
        rows = [quote(" ".join(origin.wrote[at : at + 10])) for at in range(0, len(origin.wrote), 10)]
        lines += _wrap("  wrote ", rows, 8)
    return lines


def _lines(statement: s.Statement) -> list[str]:
    match statement:
        case s.Title(text):
            return [f"title {quote(text)}"]
        case s.Include(path):
            return [f"include {quote(path)}"]
        case s.Input():
            return _declaration("input", statement, [_clause("ask", statement.ask), _clause("when", statement.when)])
        case s.Concluded(default=default):
            clauses = [
                _clause("by", statement.by),
                "skip unknown" * statement.skip,
                _clause("threshold", statement.threshold),
                _clause("default", default.value) + _clause("cf", default.cf) if default else "",
            ]
            return _declaration("goal" if statement.goal else "derived", statement, clauses)
        case s.Topic(names):
            return _wrap("topic ", _commas(map(render, names)))
        case s.Let(name, definition):
            return [f"let {render(name)} = {render(definition)}"]
        case s.Require(condition, because):
            return [f"require {render(condition)}{_clause('because', because)}"]
        case s.Relation(name, fields, ask, help_):
            clauses = [clause.lstrip() for clause in (_clause("ask", ask), _clause("help", help_)) if clause]
            return _wrap(f"relation {render(name)}", _enclosed("(", _commas(map(_field, fields)), ")") + clauses)
        case s.Fact(pattern):
            return [f"fact {render(pattern)}"]
        case s.Phrase(words, meaning):
            return [f"phrase {quote(words)} means {quote(meaning)}"]
        case s.Rule() | s.Production():
            return _rule(statement)
        case s.Table():
            return _table(statement)
        case s.Test():
            return _test(statement)
        case s.Origin():
            return _origin(statement)
