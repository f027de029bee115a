"""Steps of our networks against the same steps in PyTorch."""

import numpy as np
import pytest
import torch
from layerwise import CNNClassifier, MLPClassifier
from torch.nn import functional as F

OPTIMIZERS = [
    ({"optimizer": "sgd"}, lambda p: torch.optim.SGD(p, 0.01)),
    ({"optimizer": "sgd", "momentum": 0.9}, lambda p: torch.optim.SGD(p, 0.01, momentum=0.9)),
    ({"optimizer": "adam"}, lambda p: torch.optim.Adam(p, 0.01)),
]


def dense(t, name, x):
    return x @ t[f"{name}.weights"] + t[f"{name}.bias"]


def mlp(t, x):
    return dense(t, "output", dense(t, "hidden2", dense(t, "hidden1", x).tanh()).tanh())


def cnn(t, x, pool):
    for name in ("conv1", "conv2"):
        kernels = t[f"{name}.weights"].reshape(3, 3, x.shape[1], -1).permute(3, 2, 0, 1)
        x = pool(F.conv2d(x, kernels, t[f"{name}.bias"], padding=1).relu(), 2)
    return dense(t, "output", dense(t, "hidden1", x.permute(0, 2, 3, 1).flatten(1)).relu())


def check(model, forward, x, options, make_optimizer):
    y = np.arange(len(x)) % 4
    model.set_params(rate=0.01, schedule="constant", scale="none", dropout=0, **options)
    start = model.set_params(steps=0).fit(x, y).inspect().arrays
    names = [name for name in start if name.endswith((".weights", ".bias"))]
    t = {name: torch.tensor(start[name], dtype=torch.float64, requires_grad=True) for name in names}
    optimizer = make_optimizer(t.values())
    for steps in (1, 2, 3):
        optimizer.zero_grad()
        loss = F.cross_entropy(forward(t, torch.tensor(x)), torch.tensor(y))
        loss.backward()
        optimizer.step()
        ours = model.set_params(steps=steps, log_every=1).fit(x, y).inspect().arrays
        assert model.training_.history[-1]["loss"] == pytest.approx(loss.item(), rel=1e-4)
        # Adam divides by the gradient's size, which magnifies the rounding of a tiny one.
        tolerance = 1e-4 if options["optimizer"] == "adam" else 1e-6
        for name in names:
            np.testing.assert_allclose(ours[name], t[name].detach(), atol=tolerance)


@pytest.mark.parametrize(("options", "make_optimizer"), OPTIMIZERS)
def test_mlp_steps(rng, options, make_optimizer):
    model = MLPClassifier((37, 18), activation="tanh")
    check(model, mlp, rng.standard_normal((25, 50)), options, make_optimizer)


@pytest.mark.parametrize(("pooling", "pool"), [("max", F.max_pool2d), ("mean", F.avg_pool2d)])
def test_cnn_steps(rng, pooling, pool):
    model = CNNClassifier(10, channels=(5, 16), kernel=3, padding="same", pooling=pooling)
    x = rng.standard_normal((12, 3, 13, 10))
    check(model, lambda t, x: cnn(t, x, pool), x, *OPTIMIZERS[1])
