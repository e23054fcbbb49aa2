"""`rulewright index`"""

from typing import TYPE_CHECKING, Any

import click

from rulewright.cli import options as o
from rulewright.cli.console import note, print_json, say
from rulewright.cli.progress import progress, tidy_exit
from rulewright.errors import counted, listing

if TYPE_CHECKING:
    from rulewright.api.documents import Collection


@click.command("index")
@click.argument("documents", nargs=-1)
@click.option("-o", "--output", required=True, metavar="INDEX", help="The index: a new folder, or one made before.")
@click.option("--language", metavar="NAME", help="The stemmer's language, or none. Default: english.")
@click.option("--remove", multiple=True, metavar="ID", help="A document to remove.")
@click.option("--only", is_flag=True, help="Remove the documents that came from anywhere else.")
@click.option("--replace", is_flag=True, help="Let documents replace those with the same id from somewhere else.")
@click.option("--rebuild", is_flag=True, help="Start again from these documents, keeping only what was learned.")
@click.option("--text-column", metavar="COLUMN", help="A table's column of text.")
@click.option("--id-column", metavar="COLUMN", help="A table's column of ids.")
@click.option("--title-column", metavar="COLUMN", help="A table's column of titles.")
@o.as_json
@o.reading_layout
def command(documents: tuple[str, ...], output: str, as_json: bool, **flags: Any) -> None:
    """Index documents, or bring an index up to date with them. With no DOCUMENTS, say what an index holds.

    DOCUMENTS are folders or files of text, Markdown, HTML and PDF; JSON Lines; tables with a column of text; or SMART
    files. What has gone from one of them is removed from the index. Documents from elsewhere stay.

    Example: rulewright index examples/reports.jsonl -o reports.index
    """
    from rulewright.api.documents import open_collection
    from rulewright.api.indexing import index_documents
    from rulewright.documents.reading.folders import summarised

    if not documents and not any(o.stated(flags).values()):
        _describe(open_collection(output), as_json)
        return
    with tidy_exit(), progress("Indexing") as report:
        collection = index_documents(
            documents,
            output,
            progress=report,
            waiting=lambda: note("Waiting for another command that is writing this index."),
            **o.stated(flags),
        )
    done = collection.report
    assert done is not None
    note(*done.notes)
    if done.unread:
        note(f"{counted(len(done.unread), 'file')} could not be read:", *summarised(done.unread))
    counts = {name: len(getattr(done, name)) for name in ("added", "changed", "removed", "unchanged")}
    if as_json:
        unread = [{"file": own.place and own.place.file, "message": own.message} for own in done.unread]
        print_json({"documents": len(collection), **counts, "unread": unread})
    else:
        changes = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        say(f"{output} holds {counted(len(collection), 'document')}: {changes or 'nothing changed'}")


def _describe(collection: "Collection", as_json: bool) -> None:
    index = collection.index
    fields = sorted({name for document in collection for name in document.fields})
    if as_json:
        print_json(
            {"documents": len(index), "stems": len(index.vocabulary), "language": index.language, "fields": fields}
        )
    else:
        say(f"{counted(len(index), 'document')}, {counted(len(index.vocabulary), 'stem')}, language {index.language}")
        say(f"fields: {listing(fields, 50) or 'none'}")
