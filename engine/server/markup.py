"""Text as HTML, for the pages and the offline file. Streamlit's Markdown never sees what a user wrote."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Literal

Row = Mapping[str, str | float]
_COMMAND = re.compile(r"`(soundsight [a-z ]+)`")


def answer_html(headline: str, detail: str) -> str:
    return f'<div class="answer"><h1>{escape(headline)}</h1><p>{escape(detail)}</p></div>'


def notice_html(text: str, kind: Literal["note", "problem"] = "note") -> str:
    role, words = "alert" if kind == "problem" else "note", _COMMAND.sub(r"<code>\1</code>", escape(text))
    return f'<p class="notice {kind}" role="{role}">{words}</p>'


def card_html(title: str, about: str) -> str:
    parts = (f"<{tag}>{escape(text)}</{tag}>" for tag, text in (("h3", title), ("p", about)) if text)
    return f'<div class="card">{"".join(parts)}</div>'


def table_html(rows: Sequence[Row]) -> str:
    """The first row's keys are the header. Numbers get two decimals."""
    if not rows:
        return ""
    head = "".join(_cell("th", name, value) for name, value in rows[0].items())
    body = "".join(f"<tr>{''.join(_cell('td', value, value) for value in row.values())}</tr>" for row in rows)
    return f'<div class="table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _cell(tag: str, content: str | float, like: str | float) -> str:
    text = escape(content) if isinstance(content, str) else f"{content:.2f}"
    return f"<{tag}>{text}</{tag}>" if isinstance(like, str) else f'<{tag} class="number">{text}</{tag}>'
