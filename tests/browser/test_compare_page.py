import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect


def scores(visitor, column):
    table = visitor.page.locator(".table table")
    expect(table.get_by_role("columnheader", name=column, exact=True)).to_be_visible()
    visitor.wait_until_idle()  # until then, the table without scores may still be on the page
    header, *rows = [row.split("\t") for row in table.locator("tr").all_inner_texts()]
    return {row[0]: float(row[header.index(column)]) for row in rows}


def test_two_methods_share_one_clock_and_are_scored_against_a_demos_truth(visitor):
    visitor.open("compare?demo=talker&b=motion")
    expect(visitor.headline).to_have_text("synchrony matches the reference best.")
    expect(visitor.player.locator("figcaption")).to_have_text(["synchrony", "motion"])
    expect(visitor.page.locator("video")).to_have_count(1)
    visitor.wait_for_overlay()

    visitor.seek(0.6)
    assert visitor.time_s(0) == visitor.time_s(1) == pytest.approx(4.8, abs=0.2)
    before_s = visitor.time_s()
    visitor.page.keyboard.press("f")
    expect(visitor.pictures.nth(0)).to_have_attribute("data-time", f"{before_s + 0.04:.3f}")
    expect(visitor.pictures.nth(1)).to_have_attribute("data-time", f"{before_s + 0.04:.3f}")

    for chart in ("Precision-and-recall", "Hit-ratio"):
        expect(visitor.page.locator(f".st-key-chart-{chart} .scatterlayer .trace")).to_have_count(2)
    precision = scores(visitor, "AP")
    assert precision["synchrony"] > precision["motion"] > 0

    visitor.toggle("How it works")
    expect(visitor.page.get_by_role("img", name="Evidence")).to_be_visible()


def test_a_reference_can_be_drawn_or_uploaded(visitor, ball, ball_video, tmp_path):
    visitor.arrive_with(ball_video, "compare?b=motion")
    expect(visitor.headline).to_have_text("Two methods, side by side.")
    visitor.seek(0.5)
    x0, y0, x1, y1 = ball.boxes_at(visitor.time_s())[0]

    visitor.toggle("Upload or draw a reference")
    visitor.draw((x0, y0), (x1, y1))
    assert scores(visitor, "pointing")["synchrony"] == 1

    visitor.wait_until_idle()
    (table := tmp_path / "boxes.csv").write_text("time;x0;y0;x1;y1\n3,0;0,0;0,0;0,05;0,05\n")
    visitor.send(table, "Upload a zip")
    expect(visitor.page.get_by_text("In use: boxes.csv")).to_be_visible()
    visitor.wait_until_idle()
    assert scores(visitor, "pointing")["synchrony"] == 0


def test_another_models_predictions_are_shown_and_scored_beside_the_methods(
    visitor, ball, ball_video, tmp_path
):
    times_s = [1.0, 2.0, 3.0]
    masks = np.array([ball.masks_at(time_s).any(axis=0) for time_s in times_s])
    np.savez(tmp_path / "truth.npz", times=times_s, masks=masks)
    np.savez(tmp_path / "mine.npz", times=times_s[:2], heat=0.9 * masks[:2])
    visitor.arrive_with(ball_video, "compare?b=motion")
    visitor.toggle("Add your own model")
    visitor.send(tmp_path / "mine.npz", "Upload predictions")
    expect(visitor.player.locator("figcaption")).to_have_text(["synchrony", "motion", "mine.npz"])
    visitor.toggle("Upload or draw a reference")
    visitor.send(tmp_path / "truth.npz", "Upload a zip")
    assert scores(visitor, "mIoU")["mine.npz"] == 0.67

    visitor.page.reload()
    assert scores(visitor, "F-score")["mine.npz"] == 0.67
    with zipfile.ZipFile(visitor.download("Scores", tmp_path)) as archive:
        assert "mine.npz,0.5000,0.6667" in archive.read("ciou-success.csv").decode()
    visitor.toggle("Add your own model")
    visitor.press("Remove them")
    expect(visitor.player.locator("figcaption")).to_have_text(["synchrony", "motion"])
