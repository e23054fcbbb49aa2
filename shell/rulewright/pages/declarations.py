"""What a knowledge base concludes, what it asks for, and the records that it keeps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulewright.explain.english import English, spaced
from rulewright.explain.phrases import strategy_words
from rulewright.knowledge import types as t
from rulewright.knowledge.program import Attribute, Kind, Program
from rulewright.knowledge.relations import Relation
from rulewright.language import syntax as s
from rulewright.language.spelling import fold
from rulewright.markup.tags import Content, Html, joined, table, tag
from rulewright.pages.entries import Entry, as_heading
from rulewright.pages.prose import anchor, comment, sentence, type_words
from rulewright.pages.rules import RulePages

MOST_LINKS = 12
MOST_FACTS_OPEN = 30


def remarks(entry: Entry) -> list[Html | None]:
    """All its comments, for a statement that is shown out of the file's order."""
    paragraphs = ([heading] if (heading := as_heading(lines)) else lines for lines in entry.apart)
    return [*map(comment, paragraphs), comment(entry.comments)]


class Declarations:
    def __init__(self, program: Program, entries: Sequence[Entry], rules: RulePages) -> None:
        self._program, self._entries, self._rules, self._english = program, entries, rules, English(program)
        self._remarks: dict[str, Content] = {}
        self._facts: dict[str, list[Entry]] = {}
        for entry in entries:
            node = entry.statement
            if isinstance(node, s.Input | s.Concluded | s.Let | s.Relation | s.Topic):
                self._remarks[(node.names[0] if isinstance(node, s.Topic) else node.name).text] = remarks(entry)
            elif isinstance(node, s.Fact):
                self._facts.setdefault(program.relation(node.pattern.name.text).name, []).append(entry)

    def _named(self, attribute: Attribute) -> Html:
        return tag("span", spaced(attribute.name), id=anchor(attribute))

    def _notes(self, subject: Attribute | Relation) -> Content:
        return [subject.help and tag("p.note", subject.help), self._remarks.get(subject.name)]

    def conclusions(self) -> Iterator[Content]:
        steps = [each for each in self._program.attributes if each.kind in (Kind.DERIVED, Kind.LET)]
        for caption, attributes in (("Results", self._program.goals), ("Steps on the way", steps)):
            rows = [
                (self._named(a), type_words(a.type, a.unit), [self._working(a), self._notes(a)]) for a in attributes
            ]
            yield tag("div.declared", table(("Name", "Can be", "How it is decided"), rows, caption)) if rows else None

    def _working(self, attribute: Attribute) -> Content:
        if isinstance(attribute.syntax, s.Let):
            definition, english = attribute.syntax.definition, self._english
            if attribute.type == t.BOOLEAN:
                return tag("p", "True when ", sentence(english.condition(definition)), ".")
            return tag("p", "It is ", sentence(english.amount(definition)), ".")
        names = [clause.rule.name for clause in attribute.overrides + attribute.clauses]
        if attribute.index in self._program.acted_on:
            productions = self._program.productions
            setters = (
                p.name for p in productions if any((a.verb, a.target) == ("set", attribute.index) for a in p.actions)
            )
            return [tag("p", "Action rules set it."), self._links(list(setters))]
        return [tag("p", strategy_words(attribute)), self._links(names)]

    def _links(self, names: list[str]) -> Content:
        names = list(dict.fromkeys(names))
        links = joined(", ", map(self._rules.link, names))
        if len(names) > MOST_LINKS:
            return tag("details", tag("summary", f"{len(names):,} rules"), links)
        return tag("p.note", "Rules: ", links) if names else None

    def inputs(self) -> Iterator[Content]:
        rows = [
            (self._named(a), type_words(a.type, a.unit), [self._question(a), self._notes(a)])
            for a in self._program.inputs
        ]
        if rows:
            yield tag("div.declared", table(("Name", "Can be", "Question"), rows))
        required = [(entry, entry.statement) for entry in self._entries if isinstance(entry.statement, s.Require)]
        if required:
            yield tag("h3", "A case is refused unless")
            items = (
                [sentence(self._english.condition(node.condition)), ". ", node.because, remarks(entry)]
                for entry, node in required
            )
            yield tag("ul", (tag("li", item) for item in items))

    def _question(self, attribute: Attribute) -> Content:
        when = attribute.syntax.when if isinstance(attribute.syntax, s.Input) else None
        only = tag("p.note", "Asked only when ", sentence(self._english.condition(when)), ".") if when else None
        return [attribute.question and tag("p", attribute.question), only]

    def records(self) -> Iterator[Content]:
        for relation in self._program.relation_names.exact.values():
            yield tag("h3", spaced(relation.name), id=anchor(relation))
            yield [relation.question and tag("p", relation.question), self._notes(relation)]
            fields = (
                tag(
                    "li",
                    tag("strong", spaced(f.name)),
                    ": ",
                    type_words(f.type, f.unit),
                    f.question and tag("span.note", f" — {f.question}"),
                )
                for f in relation.fields
            )
            yield tag("ul", fields)
            ways = self._program.derivations.get(relation.index, ())
            yield self._links([way.rule.name for way in ways if way.rule])
            if facts := self._facts.get(relation.name):
                yield self._stated(relation, facts)

    def _stated(self, relation: Relation, facts: list[Entry]) -> Html:
        has_remarks = any(any(remarks(entry)) for entry in facts)
        rows: list[list[Content]] = []
        for entry in facts:
            assert isinstance(entry.statement, s.Fact)
            arguments = zip(relation.fields, entry.statement.pattern.arguments, strict=False)
            given = {
                fold(a.name.text if isinstance(a, s.Named) else f.name): a.value if isinstance(a, s.Named) else a
                for f, a in arguments
            }
            values = (self._english.value(given.get(fold(field.name), s.Unknown()))[0] for field in relation.fields)
            rows.append([*map(str, values), *[remarks(entry)] * has_remarks])
        stated = table([*(spaced(field.name) for field in relation.fields), *["Notes"] * has_remarks], rows)
        summary = tag("summary", f"Stated in the file: {len(rows):,}")
        return tag("details.facts", summary, stated, open="" if len(rows) <= MOST_FACTS_OPEN else None)
