import numpy as np
import pytest
from skimage import data
from skimage.feature import Cascade

import engine
from engine.features.cascade import face_windows
from engine.features.faces import find_faces
from engine.features.stretch import stretches

EVERYWHERE = np.ones((2, 2), np.uint8)


def test_the_scanner_finds_the_face_that_scikit_image_finds():
    grey = data.astronaut()[:256, 100:356, 1].copy()
    scanner = Cascade(data.lbp_frontal_face_cascade_filename())
    (face,) = scanner.detect_multi_scale(grey, 1.2, 1, (70, 70), (130, 130))
    x, y, side, _ = np.median(face_windows(grey, EVERYWHERE, 70, 0), axis=0)
    assert (x, y) == pytest.approx((face["c"] + face["width"] / 2, face["r"] + face["height"] / 2), abs=6)
    assert side == pytest.approx(face["width"], rel=0.2)
    assert len(face_windows(grey, 0 * EVERYWHERE, 70, 0)) == 0


def test_a_swaying_face_is_followed(scene_file, small_scene):
    scene = small_scene("talker")
    (shot,) = stretches(engine.open_clip(scene_file(scene)))
    centres = find_faces(shot)[0].track[:, :2] / shot.size_px
    boxes = np.array([scene.boxes_at(time_s)[0] for time_s in shot.times_s])
    assert np.abs(centres - (boxes[:, :2] + boxes[:, 2:]) / 2).max() < 0.08
