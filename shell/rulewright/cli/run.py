"""`rulewright run`"""

import sys
from pathlib import Path
from typing import Any

import click

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.cli import options as o
from rulewright.cli.console import confirm, note, print_conclusions, print_json, say
from rulewright.errors import CaseError, FileError, Place, Problem, counted
from rulewright.files import write_atomically


@click.command("run")
@o.kb
@o.settings
@o.case
@click.option("--cases", metavar="TABLE", help="A table file with a case in each row, or - for standard input.")
@click.option("--output", "-o", type=Path, metavar="FILE", help="Where to write the table of results.")
@click.option("--yes", is_flag=True, help="Overwrite an output file that holds something else.")
@o.facts
@click.option("--key", metavar="COLUMN", help="The column that joins each of --cases to its own rows of --facts.")
@o.as_json
@o.reading_cases
def command(
    kb: str, cases: str | None, output: Path | None, yes: bool, key: str | None, as_json: bool, **flags: Any
) -> None:
    """Decide one case, or every row of a table.

    \b
    Examples:
      rulewright run loan --set income=50000 --set debt=5000 --set job=salaried
      rulewright run loan --cases applicants.csv -o decisions.csv
    """
    knowledge = load(kb)
    if cases or not knowledge.program.productions:
        o.refuse_goalless(knowledge, kb, "decide")
    if cases is not None:
        if flags["settings"] or flags["case"]:
            raise CaseError(Problem("--cases cannot go with --set or --case", hint="add a column to the table"))
        _run_table(knowledge, cases, output, yes, key, as_json, flags)
    elif output or key:
        raise CaseError(f"--{'key' if key else 'output'} goes only with --cases")
    else:
        result = o.run_case(knowledge, flags)
        if as_json:
            print_json(result.to_dict())
        else:
            for words in result.said:
                say(words)
            print_conclusions(result)


def _run_table(
    knowledge: KnowledgeBase,
    path: str,
    output: Path | None,
    yes: bool,
    key: str | None,
    as_json: bool,
    flags: dict[str, Any],
) -> None:
    from rulewright.performer.relational.engine import DEFAULT_LIMIT
    from rulewright.performer.tabular import outputs
    from rulewright.tables.frames import as_table
    from rulewright.tables.results import csv_bytes, make_room, polars_frame

    if output:
        _check_output(output, path, f"{knowledge.goals[0]}_certainty", yes)
    supplies, sources = o.supplies(knowledge.program, flags), o.fact_sources(knowledge.program, flags)
    if len(dict(sources)) < len(sources):
        raise CaseError("with --cases, give one table for each relation")
    table = as_table(path, supplies.reading)
    results = outputs(supplies.run_cases(table, dict(sources), key, flags["limit"] or DEFAULT_LIMIT))
    renamed = make_room(table, [column.heading for column in results])
    note(*table.notes)
    if output:
        write_atomically(output, csv_bytes(table, results, renamed, "\t" if output.suffix.lower() == ".tsv" else ","))
        note(f"Wrote {counted(len(table), 'row')} to {output}.")
        if as_json:
            print_json({"rows": len(table), "output": str(output), "notes": table.notes})
    elif as_json:
        rows = table.frame.rename(renamed).hstack(polars_frame(results))
        sys.stdout.buffer.write(rows.write_json().encode() + b"\n")
    else:
        sys.stdout.buffer.write(csv_bytes(table, results, renamed))


def _check_output(output: Path, cases: str, mark: str, yes: bool) -> None:
    """Earlier results may be replaced without asking. Anything else may be somebody's work."""
    from rulewright.cli.frames import NOT_CSV

    if output.suffix.lower() in NOT_CSV:
        raise FileError(Problem("results are written as CSV", Place(str(output)), "end the name in .csv or .tsv"))
    if yes or not output.is_file():
        return
    with output.open("rb") as stream:
        headings = stream.readline(1 << 20)
    is_input = Path(cases).is_file() and output.samefile(cases)
    if is_input or (headings and mark.encode() not in headings):
        what = "is the table of cases itself" if is_input else "already exists, and does not hold earlier results"
        if not confirm(f"{output} {what}. Overwrite it?"):
            raise FileError(Problem(what, Place(str(output)), "choose another name, or pass --yes to overwrite it"))
