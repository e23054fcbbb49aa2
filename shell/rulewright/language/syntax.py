"""The syntax tree: the statements, and by the same name the nodes that they are made of."""

from __future__ import annotations

from rulewright.language.nodes import And as And
from rulewright.language.nodes import Arithmetic as Arithmetic
from rulewright.language.nodes import Call as Call
from rulewright.language.nodes import Comparison as Comparison
from rulewright.language.nodes import Complex as Complex
from rulewright.language.nodes import Conditional as Conditional
from rulewright.language.nodes import Date as Date
from rulewright.language.nodes import Handle as Handle
from rulewright.language.nodes import Has as Has
from rulewright.language.nodes import Literal as Literal
from rulewright.language.nodes import Name as Name
from rulewright.language.nodes import Named as Named
from rulewright.language.nodes import Negative as Negative
from rulewright.language.nodes import Node as Node
from rulewright.language.nodes import Not as Not
from rulewright.language.nodes import Number as Number
from rulewright.language.nodes import Or as Or
from rulewright.language.nodes import Over as Over
from rulewright.language.nodes import Proximity as Proximity
from rulewright.language.nodes import Range as Range
from rulewright.language.nodes import Selector as Selector
from rulewright.language.nodes import Text as Text
from rulewright.language.nodes import Truth as Truth
from rulewright.language.nodes import Unknown as Unknown
from rulewright.language.nodes import Values as Values
from rulewright.language.nodes import Variable as Variable
from rulewright.language.nodes import Wildcard as Wildcard
from rulewright.language.nodes import Word as Word
from rulewright.language.nodes import record as record
from rulewright.language.nodes import walk as walk

# ---- Declarations


@record
class PlainType(Node):
    name: Name
    bounds: Range | None = None


@record
class Choice(Node):
    value: Word
    children: tuple[Choice, ...] = ()
    synonyms: tuple[Word, ...] = ()


@record
class ChoiceType(Node):
    choices: tuple[Choice, ...]
    ordered: bool = False
    many: bool = False


Type = PlainType | ChoiceType


@record
class Title(Node):
    text: str


@record
class Include(Node):
    path: str


@record
class Input(Node):
    name: Name
    type: Type
    ask: str | None = None
    when: Node | None = None
    unit: str | None = None
    help: str | None = None


@record
class Default(Node):
    value: Literal
    cf: Number | None = None


@record
class Concluded(Node):
    """A `goal` or a `derived` attribute."""

    name: Name
    type: Type
    goal: bool = True
    by: Name | None = None
    skip: bool = False
    threshold: Number | None = None
    default: Default | None = None
    unit: str | None = None
    help: str | None = None


@record
class Topic(Node):
    names: tuple[Name, ...]


@record
class Let(Node):
    name: Name
    definition: Node


@record
class Require(Node):
    condition: Node
    because: str | None = None


@record
class Field(Node):
    name: Name
    type: Type
    ask: str | None = None
    unit: str | None = None


@record
class Relation(Node):
    name: Name
    fields: tuple[Field, ...]
    ask: str | None = None
    help: str | None = None


@record
class Fact(Node):
    pattern: Call


@record
class Phrase(Node):
    """A way of saying something, and the words that the dialogues understand in its place."""

    words: str
    meaning: str


# ---- Rules


@record
class Conclusion(Node):
    """`name = value`, a bare name for `name = true`, or a fact."""

    subject: Name | Call
    value: Node | None = None
    cf: Number | None = None
    weight: Node | None = None


@record
class Evidence(Node):
    right: Number
    covered: Number


@record
class Rule(Node):
    name: Name | None
    condition: Node
    conclusions: tuple[Conclusion, ...]
    override: bool = False
    evidence: Evidence | None = None
    because: str | None = None


@record
class Cell(Node):
    """A selector without its subject, which is the column's heading."""

    operator: str
    items: tuple[Literal | Range, ...]


@record
class Outcome(Node):
    """A conclusion without its subject. A wildcard concludes nothing."""

    value: Node
    cf: Number | None = None
    weight: Node | None = None


@record
class Row(Node):
    cells: tuple[Cell | Wildcard, ...]
    outcomes: tuple[Outcome, ...]
    evidence: Evidence | None = None
    because: str | None = None


@record
class Table(Node):
    """A decision table. Each row has a cell for every heading, and an outcome for every subject."""

    name: Name
    headings: tuple[Name, ...]
    subjects: tuple[Name, ...]
    rows: tuple[Row, ...]
    override: bool = False


@record
class Action(Node):
    """One step of a production. `say` has only a value, `set` and `modify` have named ones."""

    verb: str
    subject: Node | None = None
    changes: tuple[Named, ...] = ()


@record
class Production(Node):
    name: Name | None
    condition: Node
    actions: tuple[Action, ...]
    priority: Number | None = None
    because: str | None = None


# ---- Tests and origins


@record
class Claim(Node):
    """What a test gives or expects of one attribute."""

    name: Name
    value: Literal
    cf: Number | None = None


@record
class Needs(Node):
    name: Name
    inputs: Values


@record
class Fired(Node):
    rule: Name
    fired: bool = True


@record
class Test(Node):
    """With no expectations, the case must be refused."""

    title: str
    givens: tuple[Claim | Call, ...]
    expectations: tuple[Claim | Needs | Fired | Call | Not, ...]


@record
class Origin(Node):
    """Where a goal's learned rules came from. `wrote` holds a fingerprint of each, to reveal edits."""

    goal: Name
    learner: Name
    settings: tuple[Named, ...]
    data: str
    scores: tuple[Named, ...] = ()
    wrote: tuple[str, ...] = ()


Statement = (
    Title | Include | Input | Concluded | Topic | Let | Require | Relation | Fact | Phrase
    | Rule | Table | Production | Test | Origin
)  # fmt: skip
