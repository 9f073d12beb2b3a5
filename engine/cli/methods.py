"""`soundsight methods`."""

from typing import Annotated

import typer

from engine.cli.options import one_of
from engine.cli.terminal import say
from engine.methods.registry import METHODS

NAMES = list(dict.fromkeys(method.name for method in METHODS))
Name = Annotated[str | None, typer.Argument(metavar="NAME", parser=one_of(NAMES), help="Only this method.")]


def methods(name: Name = None) -> None:
    """List the methods, and the settings that --set takes."""
    alike: dict[tuple[str, str], list] = {}
    for method in METHODS:
        if name in (None, method.name):
            alike.setdefault((method.name, method.settings_entry), []).append(method)
    for first, *others in alike.values():
        limit = f" Takes at most {first.longest_s:g} s." if first.longest_s else ""
        say(f"{first.name} ({', '.join(each.task for each in (first, *others))}): {first.summary}{limit}")
        for setting, field in first.settings_type.model_fields.items():
            say(f"  {f'{setting}={field.default}':<30} {field.description or ''}")
        say("")
