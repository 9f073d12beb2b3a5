"""`soundsight gallery`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.options import Quiet
from engine.cli.terminal import progress_bar, say

if TYPE_CHECKING:
    from engine.server.gallery import Gallery

gallery = typer.Typer(
    name="gallery", help="Manage the clips on the app's Gallery page.", no_args_is_help=True
)


@gallery.command()
def add(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", readable=False)],
    title: Annotated[
        str, typer.Option(metavar="TEXT", help="[default: the video's stem]", show_default=False)
    ] = "",
    about: Annotated[
        str, typer.Option(metavar="TEXT", help="A sentence on what it shows.", show_default=False)
    ] = "",
    quiet: Quiet = False,
) -> None:
    """Add a clip that every visitor can see, and analyse it now."""
    with progress_bar(video.name, quiet) as progress:
        entry = _store().add(video, title=title, about=about, progress=progress)
    if not quiet:
        say(f"Added {entry.title} as {entry.id}.")


@gallery.command("list")
def list_entries() -> None:
    """List the demos and the added clips."""
    for entry in _store().entries():
        say(f"{entry.id:<16} {'demo' if entry.demo else 'added':<6} {entry.title}")


@gallery.command()
def remove(id: Annotated[str, typer.Argument(metavar="ID", help="As `list` shows it.")]) -> None:
    """Remove an added clip."""
    _store().remove(id)


@gallery.command()
def prepare(quiet: Quiet = False) -> None:
    """Draw the demos and analyse every clip now, so that no visitor waits for it."""
    store = _store()
    for entry in store.entries():
        with progress_bar(entry.title, quiet) as progress:
            store.prepare(entry.id, progress)
        if not quiet:
            say(f"{entry.id} is ready.")


def _store() -> "Gallery":
    from engine.server.gallery import Gallery
    from engine.server.settings import HostSettings

    return Gallery(HostSettings().gallery_dir)
