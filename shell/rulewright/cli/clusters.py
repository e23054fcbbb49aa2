"""`rulewright clusters`"""

from __future__ import annotations

from pathlib import Path

import click

from rulewright.cli import options as o
from rulewright.cli.console import console, note, print_json
from rulewright.cli.overwriting import write_file
from rulewright.errors import counted


@click.command("clusters")
@click.argument("index")
@click.argument("number", required=False, metavar="[CLUSTER]")
@click.option("--leaves", type=int, metavar="N", help="The most clusters at the bottom. By default up to 64.")
@click.option("--depth", type=click.IntRange(1), metavar="N", help="How many levels to show. By default all.")
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="How many of a CLUSTER's documents.")
@click.option("--output", "-o", type=Path, metavar="KB", help="Write a topic for each cluster, with rules to edit.")
@click.option("--yes", is_flag=True, help="Replace that file if it exists.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Fixes every random choice.")
@o.as_json
def command(
    index: str,
    number: str | None,
    leaves: int | None,
    depth: int | None,
    top: int,
    output: Path | None,
    yes: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Show a tree of clusters of like documents, or with a CLUSTER such as 2.1, its most typical documents.

    Example: rulewright clusters reports.index --depth 2 -o subjects.kb
    """
    from rulewright.api.document_clusters import Clusters
    from rulewright.api.documents import open_collection
    from rulewright.display.clusters import cluster_line
    from rulewright.display.hits import hit_lines

    clusters = Clusters(open_collection(index), leaves, seed)
    chosen = clusters[number] if number else clusters.root
    if output:
        write_file(output, clusters.topics().text.encode(), yes)
    if clusters.left_out:
        note(f"Left out {counted(clusters.left_out, 'document')} with no significant word that another has.")
    if as_json:
        print_json(clusters.to_dict(chosen))
    elif number:
        console().print(cluster_line(chosen))
        for hit in clusters.members(chosen, top):
            for line in hit_lines(hit, console().color_system is None):
                console().print(line)
    else:
        for own in clusters:
            if depth is None or own.number.count(".") < depth:
                console().print(cluster_line(own))
