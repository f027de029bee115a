"""The monitor in a training loop."""

import layerwise as lw
import pytest
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


def train(steps, **monitoring):
    torch.manual_seed(0)
    x = torch.randn(300, 10)
    y = (x[:, 0] * x[:, 1] > 0).long()
    model = nn.Sequential(nn.Linear(10, 32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 2))
    loader = DataLoader(TensorDataset(x, y), 100, shuffle=True)
    monitor = lw.Monitor(model, loader, **monitoring) if monitoring else None
    optimizer = torch.optim.Adam(model.parameters(), 0.03)
    for _ in range(steps):
        inputs, labels = next(iter(loader))
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(inputs), labels).backward()
        optimizer.step()
        if monitor:
            monitor.step()
    return model, monitor


def test_it_follows_training_and_does_not_change_it():
    model, monitor = train(100, every=50, samples=200, layers=["input", "3"], rank=40)
    assert torch.equal(model[0].weight, train(100)[0][0].weight)
    assert list(monitor.history) == [0, 50, 100]
    noise = monitor.to_frame().pivot(index="step", columns="layer", values="noise")
    assert noise["3"][100] < noise["3"][0] / 2
    assert noise["input"].nunique() == 1  # the probe set is fixed, though the loader shuffles
    assert monitor.history[100].samples == 200
    figure = monitor.plot()
    figure.canvas.draw()
    assert list(figure.axes[1].lines[1].get_ydata()) == list(noise["3"])


def test_a_diverged_model_does_not_end_the_loop():
    model, monitor = train(0, every=1, samples=50)
    nn.init.constant_(model[0].weight, torch.nan)
    with pytest.warns(UserWarning, match="no analysis at step 1"):
        assert monitor.step() is None
    assert list(monitor.history) == [0]
