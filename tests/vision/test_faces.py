import cv2
import numpy as np
import pytest
from skimage import data, feature

import engine
from engine.models import YUNET, find
from engine.progress import ignore
from engine.vision.cascade import face_windows
from engine.vision.chunks import extracting
from engine.vision.detection import Cascade, YuNet
from tests.footage import holds

SEPIA = np.array([[0.39, 0.77, 0.19], [0.35, 0.69, 0.17], [0.27, 0.53, 0.13]]) * 0.8
LOOKS = {
    "darkest": lambda rgb: (rgb * [0.3, 0.24, 0.22]).astype(np.uint8),
    "lightest": lambda rgb: (255 - (255 - rgb) * 0.45).astype(np.uint8),
    "grey": lambda rgb: cv2.transform(rgb, np.full((3, 3), 1 / 3)),
    "sepia": lambda rgb: cv2.transform(rgb, SEPIA),
    "blue": lambda rgb: cv2.transform(rgb, SEPIA[::-1].copy()),
}


@pytest.fixture(scope="module", params=["cascade", "YuNet"])
def detector(request):
    if request.param == "cascade":
        return Cascade()
    return YuNet(find(YUNET).path or pytest.skip("the face model is not on this machine"))


def test_the_scanner_finds_the_face_that_scikit_image_finds():
    grey = data.astronaut()[:256, 100:356, 1].copy()
    scanner = feature.Cascade(data.lbp_frontal_face_cascade_filename())
    (face,) = scanner.detect_multi_scale(grey, 1.2, 1, (70, 70), (130, 130))
    x, y, side, _ = np.median(face_windows(grey, 70, 0), axis=0)
    assert (x, y) == pytest.approx((face["c"] + face["width"] / 2, face["r"] + face["height"] / 2), abs=6)
    assert side == pytest.approx(face["width"], rel=0.2)


@pytest.mark.parametrize("look", LOOKS)
def test_a_face_is_found_in_any_skin_and_any_film(detector, look):
    face = max(detector(LOOKS[look](data.astronaut()[:256, 100:356])), key=lambda each: each.confidence)
    assert abs(face.mouth - (123 + 146j)) < 12


def test_a_swaying_face_is_followed(detector, scene_file, small_scene):
    scene = small_scene("talker")
    with extracting(engine.open_clip(scene_file(scene)), detector, ignore) as chunks:
        (chunk,) = chunks
    face = max(chunk.faces, key=lambda each: each.confidence)
    assert face.frames == slice(0, len(chunk))
    assert all(holds(face.boxes[t], scene.boxes_at(chunk.times_s[t])[0]) for t in range(0, len(chunk), 10))
