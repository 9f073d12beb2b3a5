"""The list of verbs, and how the program ends."""

import atexit
import gc
import os
import signal
import sys
import threading
from typing import Annotated

import typer

from engine.cli import (
    app,
    correct,
    demo,
    evaluate,
    export,
    gallery,
    locate,
    methods,
    models,
    reframe,
    repair,
    saved,
    screen,
    sync,
    track,
)
from engine.cli.options import spread
from engine.cli.terminal import complain, say
from engine.errors import SoundsightError
from engine.interpreter import tune_interpreter

UNWINDING_S = 10
VERBS = (
    app.app,
    demo.demo,
    locate.locate,
    sync.sync,
    repair.repair,
    track.track,
    reframe.reframe,
    correct.correct,
    export.export,
    evaluate.evaluate,
    screen.screen,
    saved.save,
    saved.unpack,
    methods.methods,
    models.models,
)

program = typer.Typer(
    help="See which object in a video makes the sound, when, and whether sound and picture are in sync.",
    epilog="Try `soundsight demo`, or `soundsight VERB --help`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # rich's help takes longer to import than NumPy
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _say_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"soundsight {version('soundsight')}")
        raise typer.Exit


@program.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_say_version, help="Show the version.")
    ] = False,
) -> None:
    pass


for verb in VERBS:
    program.command()(spread(verb))
program.add_typer(gallery.gallery)


def _stop(number: int, _: object) -> None:
    """Unwind, which removes unfinished outputs.

    An exception that lands just as a lock is taken leaves it held, and the unwinding would wait for ever.
    """
    deadline = threading.Timer(UNWINDING_S, os._exit, [128 + number])
    deadline.daemon = True
    deadline.start()
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def main() -> None:
    """Exit with 0 if all went well, 1 if a file failed, 2 on wrong usage and 130 when interrupted."""
    tune_interpreter()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    atexit.register(gc.freeze)  # or Python's exit searches every imported module for garbage
    try:
        program(prog_name="soundsight")
    except SoundsightError as error:
        complain(str(error))
        sys.exit(1)
