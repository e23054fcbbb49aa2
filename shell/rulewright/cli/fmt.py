"""`rulewright fmt`"""

import sys

import click

from rulewright.authoring.editing import difference, encoded_like
from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, say
from rulewright.cli.folders import files_in
from rulewright.errors import FileError, Place, Problem, RulewrightError, Source, counted
from rulewright.files import decode, write_atomically
from rulewright.knowledge.loader import LARGEST_FILE, locate, read_source
from rulewright.language.formatter import format_source


@click.command("fmt")
@click.argument("kbs", metavar="KB...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing. The exit status is 1 if a file would change.")
@click.option("--diff", is_flag=True, help="Change nothing, and show what would change.")
@o.as_json
def command(kbs: tuple[str, ...], check: bool, diff: bool, as_json: bool) -> None:
    """Give knowledge bases, or folders of them, the standard layout. Comments and meaning are kept.
    A word processor's curly quotes, dashes and invisible characters become plain ones.

    With - for KB, read standard input and write to standard output.

    Example: rulewright fmt --check my_rules.kb
    """
    is_trial = check or diff
    if "-" in kbs and not is_trial and (as_json or len(kbs) > 1):
        raise click.UsageError("- writes the text to standard output, so it cannot go with other files or --json")
    names = list(dict.fromkeys(file for kb in kbs for file in ([kb] if kb == "-" else files_in(kb))))
    diffs, unchanged, problems = dict[str, str](), list[str](), list[Problem]()
    for name in names:
        try:
            old, new = _format(name, is_trial)
        except RulewrightError as error:
            problems += error.problems
            continue
        if old == new:
            unchanged.append(name)
        else:
            diffs[name] = difference(old, new, name, name, context=3) if diff else ""
    if as_json:
        report = {"changed": list(diffs), "unchanged": unchanged, "errors": [str(problem) for problem in problems]}
        print_json(report | ({"diffs": diffs} if diff else {}))
    elif is_trial or names != ["-"]:
        verb = "would be reformatted" if is_trial else "reformatted"
        for name, lines in diffs.items():
            say(lines if diff else f"{name} {verb}")
        if diffs or unchanged:
            note(f"{counted(len(diffs), 'file')} {verb}, {len(unchanged):,} already in the standard layout.")
    if problems:
        raise RulewrightError(*problems)
    if check and diffs:
        raise SystemExit(1)


def _format(name: str, is_trial: bool) -> tuple[str, str]:
    """The text before and after. Unless it is a trial, the new text is written."""
    path = None if name == "-" else locate(name)
    source, data = read_source(path) if path else _standard_input()
    text = format_source(source)
    if path is None and not is_trial:
        click.echo(encoded_like(data, text), nl=False)
    elif path and not is_trial and text != source.text:
        write_atomically(path, encoded_like(data, text), data)
    return source.text, text


def _standard_input() -> tuple[Source, bytes]:
    data = sys.stdin.buffer.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise FileError(Problem(f"is larger than the limit of {LARGEST_FILE >> 20} MB", Place("-")))
    return Source("-", decode(data, "-")), data
