"""What the Consult screen says of itself, and what it offers when there is nothing to ask."""

from rulewright.tui.consult.question import Option

HELP = """\
Answer the question on the left, and watch the conclusions on the right. You are asked only what could still change
them. **Tab** moves between the panels.

- **Don't know** is a proper answer. So is a doubtful one, where *How sure?* is shown.
- The **bars** rank the candidates: by their support or, where the first rule wins, by how much of a rule is met.
  Pick a candidate to see why it has not won.
- Pick one of your **answers** to change it. The others are kept, as they are when you edit the rules.
- In an **explanation**, Enter or a double click opens the rule. Left and right close and open a step.
"""

KEEPING = [
    Option("Save, to resume later", "save_answers"),
    Option("Turn into a test", "add_test"),
    Option("Write an HTML report", "export('.html')"),
    Option("Write a Markdown report", "export('.md')"),
    Option("Resume a saved consultation", "resume"),
]
FINISHED = [
    Option("Why not something else?", "why_not"),
    Option("What if an answer differed?", "what_if"),
    Option("That's wrong", "wrong"),
    Option("Save, test or report", "keep"),
    Option("Teach a rule in words", "app.correct('TeachScreen')"),
    Option("Refine on a table of cases", "app.correct('RefineScreen')"),
    Option("Start again", "restart"),
]
UNREADY = [
    Option("Edit the rules", "app.go('author')"),
    Option("Teach a rule in words", "app.correct('TeachScreen')"),
    Option("Learn rules from a table", "app.go('learn')"),
]
