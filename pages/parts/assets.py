"""The styles and scripts in assets/, as text."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

ASSETS = Path(__file__).parents[2] / "assets"
_IMPORT = re.compile(r'^import .* from "\./(\w+)\.js";\n', re.MULTILINE)


@cache
def styles(name: str) -> str:
    return (ASSETS / "styles" / f"{name}.css").read_text("utf-8")


def component_styles(name: str) -> str:
    return styles("base") + styles(name)


@cache
def script(name: str) -> str:
    """A module joined with those that it imports. Neither a component nor an offline file can fetch them."""
    return "".join(_IMPORT.sub("", text) for text in _modules(name).values())


def _modules(name: str) -> dict[str, str]:
    text = (ASSETS / "scripts" / f"{name}.js").read_text("utf-8")
    modules: dict[str, str] = {}
    for imported in _IMPORT.findall(text):
        modules |= _modules(imported)
    return modules | {name: text}
