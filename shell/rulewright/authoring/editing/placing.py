"""Whether a knowledge base that includes other files would still be the same one in another place."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from rulewright.errors import FileError, KnowledgeError, Place, Problem, Source
from rulewright.files import StrPath, is_device
from rulewright.knowledge.loader import included_path, read_source
from rulewright.language import syntax as s


def require_includes(source: Source, included: Sequence[Source], target: StrPath) -> None:
    """Refuse a target from which the includes would not lead to the files `included`, or to copies of them.

    An include cannot reach above its own folder, so it cannot be rewritten to suit. The texts may have mistakes.
    """
    if "include" not in source.text.lower() or is_device(target):
        return
    from rulewright.authoring.services.document import Document

    def refusal(message: str, hint: str) -> FileError:
        return FileError(Problem(f"cannot be saved here, since {message}", Place(os.fspath(target)), hint))

    files, texts = {Path(each.name).resolve() for each in included}, {each.text for each in included}
    seen, waiting = {Path(target).resolve()}, [(source, Path(target))]
    if seen <= files:
        raise refusal("it includes this file", "choose another name")
    hint = f"save it beside {source.name}, or first copy the files that it includes"
    while waiting:
        within, path = waiting.pop()
        document = Document(within)
        for statement in (document.tree(each) for each in document.passages if each.keyword == "INCLUDE"):
            if not isinstance(statement, s.Include):
                continue
            try:
                file = included_path(within, statement, path)
                if file.resolve() in seen:
                    continue
                other = read_source(file)[0]
            except (FileError, KnowledgeError) as error:
                cause = f"{path.parent / statement.path}: {error.problems[0].message}"
                raise refusal(f'include "{statement.path}" would fail ({cause})', hint) from None
            if file.resolve() not in files and other.text not in texts:
                raise refusal(f"{file} differs from the {statement.path} that it includes now", hint)
            seen.add(file.resolve())
            waiting.append((other, file))
