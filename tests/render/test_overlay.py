from dataclasses import replace

import cv2
import numpy as np
import pytest

from engine.errors import InputError
from engine.render.overlay import VIEWS, OverlayStyle, draw_on, draw_overlay
from engine.render.surface import RGB_TO_BT709, Surface
from engine.results import MapSequence
from tests.export.squares import moving_square, square_location

LOCATION = square_location(moving_square(1, "Zoë\x00<b>", lambda t: 0.5 if t < 1.5 else None, [(0, 1)], 2))
FRAME = np.full((240, 401, 3), 100, np.uint8)
FRAME.flags.writeable = False


def change(time_s=0.5, location=LOCATION, **style):
    return np.abs(draw_overlay(FRAME, time_s, location, OverlayStyle(**style)) - FRAME.astype(int)).sum(
        axis=2
    )


@pytest.mark.parametrize(
    ("view", "inside_edge_outside"),
    [("heat", "110"), ("mask", "110"), ("outline", "010"), ("spotlight", "011"), ("boxes", "010")],
)
def test_each_view_marks_its_own_part(view, inside_edge_outside):
    changed = change(view=view) > 40
    assert f"{changed[140, 210]:d}{changed[120, 180:183].any():d}{changed[200, 20]:d}" == inside_edge_outside


@pytest.mark.parametrize("view", ["heat", "mask", "outline", "boxes"])
def test_an_object_out_of_the_picture_is_not_drawn(view):
    assert not change(1.8, view=view, threshold=0).any()


@pytest.mark.parametrize("view", VIEWS)
def test_only_the_heat_shows_a_guess(view):
    assert change(location=replace(LOCATION, sources=()), view=view).any() == (view == "heat")


def test_silence_and_a_low_opacity_are_fainter():
    assert change(0.5)[120, 200] > change(1.2)[120, 200] > change(1.2, opacity=0.1)[120, 200] > 0


def test_the_threshold_sets_how_much_heat_shows():
    ramp = replace(LOCATION, heat=MapSequence.of(np.zeros(1), [np.arange(256)[None]]))
    shares = [(change(location=ramp, view="heat", threshold=t) > 0).mean() for t in (0.3, 0.8)]
    assert shares[0] - shares[1] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("style", [{"view": "x-ray"}, {"opacity": 2}, {"threshold": float("nan")}])
def test_a_bad_style_is_refused(style):
    with pytest.raises(InputError):
        OverlayStyle(**style)


@pytest.mark.parametrize("view", VIEWS)
def test_drawing_on_yuv_planes_looks_like_drawing_on_rgb(view):
    style, rgb = OverlayStyle(view), np.full((240, 400, 3), (60, 120, 180), np.uint8)

    def planes(image):
        y, *chroma = cv2.split(cv2.transform(image, RGB_TO_BT709))
        return [y, *(cv2.resize(plane, (200, 120), interpolation=cv2.INTER_AREA) for plane in chroma)]

    draw_on(Surface(drawn := planes(rgb), RGB_TO_BT709), 0.5, LOCATION, style)
    for found, expected, plain in zip(
        drawn, planes(draw_overlay(rgb, 0.5, LOCATION, style)), planes(rgb), strict=True
    ):
        assert cv2.norm(found, expected, cv2.NORM_L1) < 0.5 * cv2.norm(plain, expected, cv2.NORM_L1)
