"""`rulewright measure`"""

import click

from rulewright.cli import options as o
from rulewright.cli.console import note, print_columns, print_json

Values = dict[str, dict[str, float]]


@click.command("measure")
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@click.option("--qrels", "--judgements", metavar="FILE", help="Which documents are relevant to each query.")
@click.option("--measure", "names", multiple=True, metavar="NAME", help="Such as MAP, P@5, nDCG@20, MRR or recall.")
@click.option("--each", is_flag=True, help="Show every query, and not only the mean.")
@o.as_json
def command(runs: tuple[str, ...], qrels: str | None, names: tuple[str, ...], each: bool, as_json: bool) -> None:
    """Score TREC runs against judgements. With no judgements, say how far two or more runs agree.

    Example: rulewright measure run.trec --qrels qrels.tsv
    """
    from rulewright.documents import measures
    from rulewright.documents.runs import read_judgements, read_run

    results: dict[str, Values] = {}
    if qrels is not None:
        judgements = read_judgements(qrels)
        for path in runs:
            run = read_run(path)
            results[path] = values = measures.measure(run, judgements, names or measures.USUAL_MEASURES)
            judged = next(iter(values.values())).keys()
            if missing := judged - run.keys():
                note(f"{path} has nothing for {len(missing):,} of the judged queries, which score 0.")
            if unjudged := run.keys() - judged:
                note(f"Left out {len(unjudged):,} of the queries in {path}, which have no relevant document.")
    elif len(runs) > 1 and not names:
        results["agreement"] = measures.agreement([read_run(path) for path in runs])
    else:
        raise click.UsageError("give the judgements with --qrels, or else several runs to compare")
    if as_json:
        print_json({name: values if each else measures.means(values) for name, values in results.items()})
        return
    rows = {}
    for name, values in results.items():
        for query in next(iter(values.values())) if each else ():
            rows[f"{name} {query}"] = {measure: own[query] for measure, own in values.items()}
        rows[name] = measures.means(values)
    headings = ["", *next(iter(rows.values()))]
    print_columns([headings, *([name, *(f"{value:.4f}" for value in row.values())] for name, row in rows.items())])
