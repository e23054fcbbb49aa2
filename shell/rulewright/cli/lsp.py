"""`rulewright lsp`"""

import click

from rulewright.extras import require


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Clients add it, and there is no other way.
def command() -> None:
    """Serve an editor such as VS Code or Neovim, over standard input and output.

    It gives errors as you type, completion, hover, definitions, references, rename, an outline, colours and
    formatting. The editor starts it: see docs/editors.md.

    Example: rulewright lsp
    """
    require("lsp", "the language server")
    from rulewright.lsp.features import serve

    raise SystemExit(serve())
