import numpy as np
import pytest

from engine.vision.flow import CELL_PX, camera_flow
from engine.vision.paths import advect, sampled_along

GREY = np.full((21, 30, 40, 2), 128, np.uint8)


def test_points_go_with_the_flow_both_ways_from_their_frame():
    flow = np.broadcast_to(np.float32([2, -1]), GREY.shape).copy()
    paths = advect(flow, camera_flow(flow), GREY, np.float32([[40, 30]]), 4)
    assert paths[:, 0] == pytest.approx(np.add([40, 30], np.outer(np.arange(-4, 17), [2, -1])))
    assert sampled_along(flow, paths)[:, 0] == pytest.approx(camera_flow(flow))


@pytest.mark.parametrize("frame", [0, 20])
def test_a_point_stays_on_its_thing_when_another_passes_in_front(frame):
    flow, chroma = np.zeros(GREY.shape, np.float32), GREY.copy()
    chroma[:, 13:17, 18:22] = 170, 90
    for t in range(len(flow)):
        flow[t, 10:20, 7 + t : 13 + t], chroma[t, 10:20, 7 + t : 13 + t] = (CELL_PX, 0), (80, 160)
    paths = advect(flow, camera_flow(flow), chroma, CELL_PX * np.float32([[20, 15]]), frame)
    assert sampled_along(chroma, paths)[[0, -1], 0] == pytest.approx(np.array([[170, 90]] * 2), abs=20)
