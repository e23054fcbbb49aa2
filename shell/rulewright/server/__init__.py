"""A knowledge base as a web service."""

from rulewright.extras import require

require("serve", "serving a knowledge base")

from rulewright.server.app import create_app  # noqa: E402
from rulewright.server.limits import Limits  # noqa: E402

__all__ = ["Limits", "create_app"]
