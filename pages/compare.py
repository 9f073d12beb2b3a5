"""Compare: two to four methods on one clock, scored against a reference if there is one."""

import streamlit as st

from engine.evaluation import Scores
from engine.methods.registry import methods_for
from engine.results import Location
from pages.parts import choices, jobs, layout, takeaway
from pages.parts.clip_bar import open_desk
from pages.parts.method_form import method_form
from pages.parts.player import kept_look, play, reel_of
from pages.parts.presentation import Panel, Presentation
from pages.parts.reference import reference_menu, score_charts, score_table, scores_of
from pages.parts.sentences import counted

LETTERS = "abcd"


def words(count: int, locations: dict[str, Location], scores: dict[str, Scores]) -> tuple[str, str]:
    if len(scores) < count:
        found = (
            f"{title} finds {counted(len(each.sources), 'source').lower()}"
            for title, each in locations.items()
        )
        return f"{counted(count, 'method')}, side by side.", "; ".join(found) + "." * bool(locations)
    precision = {title: round(each.average_precision, 2) for title, each in scores.items()}
    best = [title for title, value in precision.items() if value == max(precision.values())]
    figures = "; ".join(f"{title} {value:.2f}" for title, value in precision.items())
    headline = f"{best[0]} matches the reference best." if len(best) == 1 else f"{' and '.join(best)} tie."
    return headline, f"Average precision: {figures}."


desk = open_desk()
areas = layout.areas()
stage, forms = areas.above.container(), areas.above.container()

with areas.side:
    count = int(choices.select("Panels", "panels", ("2", "3", "4"), "2"))

panels: list[Panel] = []
locations: dict[str, Location] = {}
settings: dict[str, str] = {}
for letter in LETTERS[count:]:
    jobs.drop(f"compare-{letter}")
for letter, default, column in zip(LETTERS, methods_for("locate"), forms.columns(count), strict=False):
    with column:
        question = method_form(desk, "locate", letter, default)
        title = question.label if question else "Too long for this method"
        title += f" ({letter.upper()})" * any(panel.title == title for panel in panels)
        job, location = layout.answer(desk, question, f"Running {letter.upper()}", f"compare-{letter}")
    panels.append(layout.result_panel(desk, job, title))
    if question and location:
        locations[title] = location
        settings |= {f"{letter.upper()}: {name}": value for name, value in question.described().items()}

with stage:
    if reel := reel_of(desk, panels, look=kept_look("heat")):
        play(reel, desk.project.outputs)

with areas.main:
    with st.container():
        scores = scores_of(desk, locations, "compare")
    rows = score_table(scores) or [{"Result": title} for title in locations]
    table = [row | {"run time (s)": each.seconds} for row, each in zip(rows, locations.values(), strict=True)]
    charts = score_charts(scores)
    layout.show_table(table)
    layout.show_charts(charts)
    if reel:
        reference_menu(desk, reel)
    if (insides := st.expander("How it works", key="compare-insides", on_change="rerun")).open and locations:
        chosen = insides.selectbox("Method", list(locations), label_visibility="collapsed", filter_mode=None)
        with insides:
            layout.show_insides(locations[chosen], "compare")

headline, detail = words(count, locations, scores)
notes = tuple(dict.fromkeys(note for location in locations.values() for note in location.notes))
with areas.head:
    layout.show_answer(headline, detail, notes)

if reel and locations:
    with areas.side:
        shown = Presentation(
            headline=headline,
            detail=detail,
            notes=notes,
            reel=reel,
            charts=charts,
            table=table,
            settings=settings,
        )
        takeaway.offer(desk, shown, {})
