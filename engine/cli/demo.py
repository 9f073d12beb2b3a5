"""`soundsight demo`."""

from typing import Annotated

import typer

from engine.cli.folders import OutputFolder
from engine.cli.locate import locate
from engine.cli.options import DEFAULT_OUT, AsJson, Batch, Choice, Out, Quiet, one_of
from engine.cli.terminal import progress_bar, say
from engine.progress import Update

Name = Annotated[str, typer.Argument(metavar="NAME", help="Which scene: see `soundsight gallery list`.")]


def demo(
    name: Name = "talker", out: Out = DEFAULT_OUT, as_json: AsJson = False, quiet: Quiet = False
) -> None:
    """Draw a scene with sound, and find what makes the sound.

    Writes the scene, heat.npz, result.json and preview.mp4 into DIR/<NAME>/.
    """
    from engine.scenes.demos import DEMOS

    chosen = DEMOS[one_of(DEMOS)(name)]
    if not (quiet or as_json):
        say(f"{chosen.title}: {chosen.summary}")
    with OutputFolder(out / name, "demo") as folder, progress_bar(name, quiet) as progress:
        progress(Update(0.0, "Drawing the scene"))
        video = chosen.scene.write(folder.target(f"{name}.mp4"))
    locate(Batch(videos=[video], out=out, as_json=as_json, quiet=quiet), Choice(), preview=True)
    if not (quiet or as_json):
        say("Play preview.mp4 there to see it.")
