"""Bring the results in version 1 of saved work up to date."""

from __future__ import annotations

from typing import Any

import numpy as np


def upgrade_work(document: dict[str, Any]) -> dict[str, Any]:
    analyses = [{**each, "result": upgrade_result(each["result"])} for each in document["analyses"]]
    return {**document, "analyses": analyses}


def upgrade_result(result: dict[str, Any]) -> dict[str, Any]:
    """A location kept its loudness and its method's diagnostics as arrays in one dict, `internals`."""
    upgraded = dict(result)
    arrays = dict(upgraded.pop("internals", {}))
    if "loudness" in arrays:
        upgraded["loudness"] = {"times_s": arrays.pop("loudness_times_s"), "level": arrays.pop("loudness")}
    if "picture" in arrays or "mean_after" in arrays:
        plain = ("picture_time_s", "weight_threshold", "interval_s", "coefficients")
        upgraded["diagnostics"] = arrays | {
            name: np.asarray(arrays[name]).tolist() for name in plain if name in arrays
        }
    return upgraded
