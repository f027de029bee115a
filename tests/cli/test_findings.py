"""Each finding appears where its rule holds, and only there."""

import numpy as np
import pytest
from program import analyze, run, save


def findings(rng, blurs):
    """Of layers that hold one numeric target, each under more or less of the same noise."""
    target, noise = rng.normal(size=(2, 300, 1))
    layers = {f"l{i}": target + blur * noise for i, blur in enumerate(blurs)}
    return {f["kind"]: f["layers"] for f in analyze(layers, target)["findings"]}


@pytest.mark.parametrize(
    ("blurs", "expected"),
    [
        ([2, 0.4, 0.3, 0.2], {"early_discrimination": ["l0", "l1"]}),
        ([3, 2, 1.5, 0.2], {"discrimination": ["l2", "l3"]}),
        ([1, 0.2, 0.6], {"discrimination": ["l0", "l1"], "information_loss": ["l2"]}),
        ([0.5, 0.5, 0.5], {"adds_nothing": ["l1", "l2"]}),
        ([0.2, 1, 0.3, 1], {"information_loss": ["l1", "l3"]}),
        (
            [0.2, 1, 0.3, 1, 0.4],
            {"information_loss": ["l1", "l3"], "oscillation": ["l0", "l1", "l2", "l3", "l4"]},
        ),
        ([1, 0.2], {}),
    ],
)
def test_the_course_of_the_error(rng, blurs, expected):
    assert findings(rng, blurs) == expected


def test_more_labels(rng):
    x = rng.normal(size=(600, 4))
    intricate = np.sin(2 * x[:, 0]) * np.cos(x[:, 1])
    noisy = x[:, 0] + rng.normal(size=600)
    for target, kind in [(intricate, "more_labels_help"), (noisy, "more_labels_hardly_help")]:
        result = analyze(x, target, "--measures", "more-labels")
        assert [f["kind"] for f in result["findings"]] == [kind]
        quarters = analyze(x, target, "--samples", 150, "--repeats", 12)["layers"][0]
        gain = 1 - result["layers"][0]["estimated_error"] / quarters["estimated_error"]
        assert result["more_labels_gain"] == pytest.approx(gain, abs=0.1)
    assert "More labels" in run("analyze", *save(x, noisy), "--measures", "more-labels").stdout
