"""`soundsight models`."""

from typing import Annotated

import typer

from engine.cli.terminal import progress_bar, say

Download = Annotated[bool, typer.Option(help="Download the models that are missing.")]


def models(download: Download = True) -> None:
    """Download and list the pretrained models. Exits with 1 if one is missing."""
    from engine.models import MODELS, find

    missing = False
    for model in MODELS:
        with progress_bar(model.name, quiet=False) as progress:
            lookup = find(model, progress, download=download, retry=True)
        say(
            f"{model.name} {model.job} ({model.repository}, {model.size_bytes / 1e6:.1f} MB, {model.licence})"
        )
        say(f"  {lookup.folder or 'missing, because ' + lookup.problem}")
        if lookup.by_hand:
            say(f"  {lookup.by_hand}")
        missing |= lookup.folder is None
    raise typer.Exit(int(missing))
