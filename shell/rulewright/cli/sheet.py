"""`rulewright sheet`"""

from pathlib import Path
from typing import Any

import click

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.cli import options as o
from rulewright.cli.console import confirm, note, print_json, say
from rulewright.cli.overwriting import write_file
from rulewright.errors import FileError, Place, Problem, listing
from rulewright.knowledge.loader import locate


@click.command("sheet")
@o.kb
@click.option(
    "--output", "-o", type=Path, metavar="FILE", help="The .xlsx or .csv file to write. By default, print CSV."
)
@click.option("--from", "source", type=Path, metavar="FILE", help="A sheet whose tables are to go into KB.")
@click.option("--table", "tables", multiple=True, metavar="NAME", help="Only this table. By default all.")
@click.option("--yes", is_flag=True, help="Accept the changes to KB, or replace an existing sheet.")
@click.option("--encoding", metavar="NAME", help="A CSV file's encoding, if not UTF-8, UTF-16 or Windows-1252.")
@click.option("--delimiter", metavar="MARK", help="What separates the cells: one character, or tab.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The sheet's decimal mark.")
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="Whether the day or the month comes first.")
@o.as_json
def command(
    kb: str, output: Path | None, source: Path | None, tables: tuple[str, ...], yes: bool, as_json: bool, **reading: Any
) -> None:
    """Write decision tables to Excel or CSV, or take them back with --from.

    Taking them back shows the changes first, and touches nothing else. A table of an included file goes back there.

    Example: rulewright sheet fees.kb -o fees.xlsx, and later rulewright sheet fees.kb --from fees.xlsx
    """
    if source and output:
        raise click.UsageError("pass either --output or --from")
    if not source and (misplaced := [*o.stated(reading), *["json"] * as_json]):
        raise click.UsageError(f"--{misplaced[0]} goes with --from")
    if source and locate(kb) != Path(kb):
        raise FileError(Problem("is bundled, and cannot be changed", Place(kb), "name a file of your own"))
    if source:
        _take_back(load(kb), source, tables, yes, as_json, reading)
    else:
        _write(load(kb), output, tables, yes)


def _write(knowledge: KnowledgeBase, output: Path | None, tables: tuple[str, ...], yes: bool) -> None:
    from rulewright.api.sheets import FORMATS, to_sheet

    if output is None:
        say(to_sheet(knowledge, "csv", tables).decode("utf-8-sig").replace("\r\n", "\n").removesuffix("\n"))
        return
    if (format_ := output.suffix[1:].lower()) not in FORMATS:
        raise FileError(Problem("is not the name of a sheet", Place(str(output)), "end it with .xlsx or .csv"))
    write_file(output, to_sheet(knowledge, format_, tables), yes, "already exists, and may hold edits")


def _take_back(
    knowledge: KnowledgeBase, source: Path, tables: tuple[str, ...], yes: bool, as_json: bool, reading: dict[str, Any]
) -> None:
    from rulewright.api.sheets import from_sheet

    path, name = knowledge.path, knowledge.program.source.name
    assert path is not None
    changes = from_sheet(knowledge, source, tables, **o.stated(reading))
    files = listing(changes.files)
    note(*changes.notes)
    if changes.diff and not as_json:
        say(changes.diff)
    note(*(f'The test "{title}" would fail.' for title in changes.broken_tests))
    is_accepted = bool(changes.diff) and (yes or (not as_json and confirm(f"Make these changes to {files}?")))
    if is_accepted:
        changes.knowledge.save(path)
    if as_json:
        print_json({key: value for key, value in vars(changes).items() if key != "knowledge"} | {"saved": is_accepted})
    if not changes.diff:
        note(f"{name} already has {listing(changes.unchanged)} as in {source}.")
    elif is_accepted:
        done = {"changed": changes.changed, "added": changes.added}
        note(f"Wrote {files}: {'; '.join(f'{verb} {listing(names)}' for verb, names in done.items() if names)}.")
    else:
        raise FileError(Problem("was left as it is", Place(files), "pass --yes to accept the changes"))
