"""`soundsight app`."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

import engine

Port = Annotated[
    int | None, typer.Option(min=1, max=65535, metavar="N", help="[default: the first free from 8501]")
]
Public = Annotated[
    bool, typer.Option("--public", help="Listen on every address, with the limits that suit the internet.")
]


def app(port: Port = None, public: Public = False) -> None:
    """Start the web app.

    It is for this machine alone unless --public is given.
    """
    os.environ["SOUNDSIGHT_LOCAL"] = str(not public)
    from streamlit.web.cli import main as streamlit

    from engine.server.settings import HostSettings

    HostSettings()  # a bad setting stops the start, not the first visit
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    words = ["run", str(app_script()), *streamlit_options(port, public, sys.stdout.isatty())]
    # Calling the command itself would answer Ctrl+C with "Aborted!".
    with streamlit.make_context("streamlit", words) as context:
        streamlit.invoke(context)


def streamlit_options(port: int | None, public: bool, at_terminal: bool) -> list[str]:
    options = {
        "server.port": port,
        "server.address": None if public else "127.0.0.1",
        "server.headless": True if public or not at_terminal else None,
        "server.showEmailPrompt": False,
        "server.fileWatcherType": "none",
        "browser.gatherUsageStats": False,
    }
    return [f"--{name}={str(value).lower()}" for name, value in options.items() if value is not None]


def app_script() -> Path:
    """A wheel carries the app inside the package; in a checkout it lies beside it."""
    package = Path(engine.__file__).parent
    packed = package / "_app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"
