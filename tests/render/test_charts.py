from dataclasses import replace

import numpy as np

from engine.evaluation import reference_from_masks, score
from engine.methods.paper_maps import source_from_heat
from engine.render import charts
from engine.render.chart_style import MOST_POINTS
from engine.render.diagnostics import how_it_works
from engine.render.html import document, figure_html, panel_html
from engine.render.score_charts import score_charts
from engine.results import Location, Loudness, MapSequence, Offset, OffsetPiece
from engine.results.diagnostics import SynchronyDiagnostics

NAME = '<a href="x">&</script>'
HEAT = MapSequence.of(
    np.array([3.0, 4.0, 5.0]), [np.eye(4, dtype=np.uint8) * level for level in (0, 255, 200)]
)
LOCATION = Location("test", HEAT, (replace(source_from_heat(HEAT), name=NAME),))
OFFSET = Offset(
    "test",
    100.0,
    True,
    interval_ms=(80.0, 120.0),
    rivals_ms=(-100.0,),
    pieces=(OffsetPiece(0, 5, 100, 100), OffsetPiece(5, 9, 400, 420)),
    lags_ms=np.array([-100.0, 0.0, 100.0]),
    curve=np.array([4.0, 1.0, 5.0]),
    chance=3.0,
)


def traces(figure):
    return {trace.name: (list(trace.x), list(trace.y)) for trace in figure.data}


def test_names_stay_text_in_every_chart():
    scores = {NAME: score(reference_from_masks([4.0], [np.eye(4) > 0], origin="test"), LOCATION)}
    for figure in (charts.timeline(LOCATION), *score_charts(scores).values()):
        assert figure.data[-1].name == '&lt;a href="x"&gt;&amp;&lt;/script&gt;'
        assert "<a " not in str(figure.to_dict())
    assert NAME not in document(NAME, figure_html(charts.timeline(LOCATION)))


def test_an_hours_timeline_stays_small_and_keeps_its_peaks():
    loudness = np.zeros(90_000)
    loudness[54_321] = 1
    shown = traces(charts.timeline(replace(LOCATION, loudness=Loudness(np.arange(90_000) / 25, loudness))))
    times_s, heights = shown["Sound"]
    assert len(times_s) <= MOST_POINTS
    assert abs(times_s[np.argmax(heights)] - 54_321 / 25) < 2


def test_offset_charts_show_chance_rivals_and_jumps():
    shown = traces(charts.offset_curve(OFFSET))
    assert (shown["Best guess"], shown["Also fits"], shown["Chance"][1]) == (
        ([100], [5]),
        ([-100], [4]),
        [3, 3],
    )
    for confident, name in ((True, "Offset"), (False, "Best guess")):
        line = traces(charts.offset_over_time(replace(OFFSET, confident=confident)))[name]
        assert line[1] == [100, 100, None, 400, 420, None]


def test_no_guess_gives_empty_charts():
    nothing = Offset("test", None, False)
    assert charts.offset_curve(nothing).data == charts.offset_over_time(nothing).data == ()


def test_synchronys_diagnostics_glow_where_the_evidence_is():
    evidence = np.zeros((9, 16))
    evidence[2, 12] = 1
    diagnostics = SynchronyDiagnostics(np.zeros((90, 160, 3), np.uint8), evidence)
    glow, curve = how_it_works(Location("synchrony", HEAT, offset=OFFSET, diagnostics=diagnostics))
    brightest = np.unravel_index(glow.picture.sum(axis=2).argmax(), glow.picture.shape[:2])
    assert np.allclose(np.divide(brightest, glow.picture.shape[:2]), (2.5 / 9, 12.5 / 16), atol=0.02)
    assert "data:image/png" in panel_html(glow)
    assert "Plotly.newPlot" in panel_html(curve)
    assert how_it_works(Location("synchrony", HEAT)) == []


def test_the_timeline_shows_events_and_the_off_screen_lane():
    source = replace(LOCATION.sources[0], name="Dog", events_s=((4.0, 4.2), (4.5, 4.7)))
    figure = charts.timeline(replace(LOCATION, sources=(source,), off_screen_s=((3.0, 3.5),)))
    assert figure.layout.yaxis.ticktext == ("Off screen or unknown", "Dog", "Sound")
    assert set(traces(figure)["Dog: events"][0]) == {4.0, 4.2, 4.5, 4.7, None}
    assert set(traces(figure)["Off screen or unknown: spans"][0]) == {3.0, 3.5, None}


def test_the_offset_over_time_shows_where_the_evidence_is():
    shown = traces(charts.offset_over_time(replace(OFFSET, evidence_s=((1, 2), (6, 8)))))
    assert set(shown["Evidence"][0]) == {1, 2, 6, 8, None}
