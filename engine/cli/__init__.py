"""The `soundsight` command: one module per verb.

A verb imports the engine's calls only when it runs, so that `--help` loads no numerical library.
"""

from engine.cli.program import main

__all__ = ["main"]
