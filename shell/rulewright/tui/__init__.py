"""The terminal interface, built on Textual."""

import os

# Textual draws only on its clock's ticks, so at the usual 60 a second each step of a key's work can wait 17 ms.
os.environ.setdefault("TEXTUAL_FPS", "240")
