"""Compare: two to four methods and the visitor's own model on one clock, scored against a reference."""

from functools import partial

import streamlit as st

from engine.evaluation import Evaluation, Prediction, Scores
from engine.render.score_charts import score_charts
from engine.results import Location
from engine.server import tasks
from engine.server.layers import upload_key
from engine.server.presentation import Panel, Presentation
from engine.server.refinement import can_be_refined
from engine.server.sentences import counted
from engine.storage.work import PANELS
from pages.parts import downloads, layout
from pages.parts.clip_bar import open_session
from pages.parts.method_form import method_form
from pages.parts.player import play, player_for
from pages.parts.progress import outcome
from pages.parts.reference import announce, prediction_menu, reference_menu, score_table, scores_of
from pages.parts.tab import bound


def words(count: int, locations: dict[str, Location], scores: dict[str, Scores]) -> tuple[str, str]:
    if len(scores) < count:
        found = (
            f"{title} finds {counted(len(each.sources), 'source').lower()}"
            for title, each in locations.items()
        )
        return f"{counted(count, 'method')}, side by side.", "; ".join(found) + "." * bool(locations)
    by_heat = all(each.frames for each in scores.values())
    name, title, best_of = (
        ("AP", "Average precision", max) if by_heat else ("DER", "Diarization error rate", min)
    )
    values = {
        label: round(each.figures()[name], 2) for label, each in scores.items() if name in each.figures()
    }
    best = [label for label, value in values.items() if value == best_of(values.values())]
    figures = "; ".join(f"{label} {value:.2f}" for label, value in values.items())
    headline = f"{best[0]} matches the reference best." if len(best) == 1 else f"{' and '.join(best)} tie."
    return headline, f"{title}: {figures}."


session, areas = open_session(), layout.areas()
stage, forms = areas.above.container(), areas.above.container()

with areas.side:
    count = bound(
        st.selectbox, "Panels", session.work.panels, lambda new: session.change(panels=new), options=(2, 3, 4)
    )

panels: list[Panel] = []
locations: dict[str, Location] = {}
settings: dict[str, str] = {}
for letter in list(PANELS)[count:]:
    session.jobs.drop(letter)
for letter, column in zip(PANELS, forms.columns(count), strict=False):
    with column:
        request = method_form(session, "locate", letter)
        title = request.label if request else "Too long for this method"
        title += f" ({letter.upper()})" * any(panel.title == title for panel in panels)
        job, location = layout.answer(session, request, f"Running {letter.upper()}", letter)
    panels.append(layout.result_panel(session, job, title, edited=False))
    if request and location:
        locations[title] = location
        settings |= {f"{letter.upper()}: {name}": value for name, value in request.described().items()}

results: dict[str, Location | Prediction] = {**locations}
if prediction := session.work.prediction:
    results[prediction.origin] = prediction
    if len(prediction.maps):
        call = partial(prediction.as_location, session.clip)
        job = session.jobs.ask("prediction-panel", session.key(upload_key(prediction)), call)
        with forms:
            outcome(job, "Drawing your model's predictions", cancellable=False)
        panels.append(layout.result_panel(session, job, prediction.origin))

with stage:
    if player := player_for(session, panels):
        play(player, session.project)

with areas.main:
    with st.container():  # above the scores, which would otherwise move the picture that is drawn on
        if player:
            reference_menu(session, player)
            prediction_menu(session)
    with st.container(key="scores"):
        scores = scores_of(session, results, "compare")
        rows = score_table(scores) or [{"Result": title} for title in locations]
        seconds = {title: each.seconds for title, each in locations.items()}
        table = [row | {"run time (s)": seconds.get(str(row["Result"]), "")} for row in rows]
        layout.show_table(table)
        if scores and any(map(can_be_refined, locations.values())):
            st.caption("The rough masks on show are scored here. `soundsight evaluate` scores the fine ones.")
        announce(session, scores)
    layout.show_charts(charts := score_charts(scores))
    if (
        steps := st.expander("How it works", key="compare-diagnostics", on_change="rerun")
    ).open and locations:
        chosen = steps.selectbox("Method", list(locations), label_visibility="collapsed", filter_mode=None)
        with steps:
            layout.show_diagnostics(locations[chosen], "compare")

headline, detail = words(count, locations, scores)
notes = tuple(dict.fromkeys(note for location in locations.values() for note in location.notes))
with areas.head:
    layout.show_answer(headline, detail, notes)

if player and locations:
    with areas.side:
        shown = Presentation(
            headline=headline,
            detail=detail,
            notes=notes,
            player=player,
            charts=charts,
            table=table,
            settings=settings,
        )
        scored = [Evaluation(session.clip.name, t, each, seconds.get(t, 0.0)) for t, each in scores.items()]
        write = partial(tasks.write_scores, scored)
        files = {
            "Scores": downloads.Download("The scores and each chart's data, as CSV.", "scores.zip", write)
        }
        downloads.offer(session, shown, files if scores else {})
