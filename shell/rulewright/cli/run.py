"""`rulewright run`"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from rulewright.api.knowledge_base import KnowledgeBase, load
from rulewright.cli import options as o
from rulewright.cli.console import note, print_conclusions, print_json, say
from rulewright.cli.given import fact_sources, read_supplies, refuse_goalless, run_case
from rulewright.cli.progress import progress, tidy_exit
from rulewright.cli.streams import check_output, tables_named
from rulewright.errors import CaseError, Problem, counted
from rulewright.files import drafting, held_back


@click.command("run")
@o.kb
@o.settings
@o.case
@click.option(
    "--cases",
    multiple=True,
    metavar="TABLE...",
    help="Table files with a case in each row, a pattern such as 'parts/*.csv', or - for standard input.",
)
@click.argument("more", nargs=-1, metavar="")
@click.option(
    "--output", "-o", type=Path, metavar="FILE", help="Where to write the results: .csv, .tsv, .parquet or .jsonl."
)
@click.option("--yes", is_flag=True, help="Overwrite an output file that holds something else.")
@o.facts
@click.option("--key", metavar="COLUMN", help="The column that joins each of --cases to its own rows of --facts.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler whose workers are to decide --cases.")
@o.as_json
@o.reading_cases
def command(
    kb: str,
    cases: tuple[str, ...],
    more: tuple[str, ...],
    output: Path | None,
    yes: bool,
    key: str | None,
    scheduler: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Decide one case, or every row of a table.

    \b
    Examples:
      rulewright run loan --set income=50000 --set debt=5000 --set job=salaried
      rulewright run loan --cases applicants.csv -o decisions.csv
      rulewright run loan --cases 'parts/*.parquet' -o decisions.parquet
    """
    if more and not cases:
        raise click.UsageError(f"Got unexpected extra argument ({more[0]})")
    knowledge = load(kb)
    if cases or not knowledge.program.productions:
        refuse_goalless(knowledge, kb, "decide")
    if cases:
        if flags["settings"] or flags["case"]:
            raise CaseError(Problem("--cases cannot go with --set or --case", hint="add a column to the table"))
        paths = tables_named([*cases, *more], output)
        if output:
            check_output(output, paths, f"{knowledge.goals[0]}_certainty", yes)
        _run_tables(knowledge, paths, output, key, scheduler, as_json, flags)
    elif output or key or scheduler:
        raise CaseError(f"--{'key' if key else 'output' if output else 'scheduler'} goes only with --cases")
    else:
        result = run_case(knowledge, flags)
        if as_json:
            print_json(result.to_dict())
        else:
            for words in result.said:
                say(words)
            print_conclusions(result)


def _run_tables(
    knowledge: KnowledgeBase,
    paths: list[str],
    output: Path | None,
    key: str | None,
    scheduler: str | None,
    as_json: bool,
    flags: dict[str, Any],
) -> None:
    from rulewright.api.deciding import Job
    from rulewright.api.streaming import stream_cases
    from rulewright.tables.writing import Delimited, JsonList, format_for

    supplies, sources = read_supplies(knowledge.program, flags), fact_sources(knowledge.program, flags)
    if len(dict(sources)) < len(sources):
        raise CaseError("with --cases, give one table for each relation")
    format_ = format_for(output) if output else JsonList() if as_json else Delimited()
    job = Job(
        knowledge, supplies.reading, format_, supplies.held(dict(sources)), key, supplies.distinct, flags["limit"]
    )
    hire = None
    if scheduler is not None:
        from rulewright.api.clusters import cluster

        hire = partial(cluster, scheduler)
    with tidy_exit(), drafting(output) if output else held_back(sys.stdout.buffer) as draft:
        with progress("Deciding") as report:
            rows, notes = stream_cases(job, paths, draft, hire, report)
        note(*notes)
    if output:
        note(f"Wrote {counted(rows, 'row')} to {output}.")
        if as_json:
            print_json({"rows": rows, "output": str(output), "notes": notes})
