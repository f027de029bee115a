"""Training steps of a network in PyTorch. Prints the steps a second.

Usage: networks.py INPUTS.npy LABELS.npy SHAPE OPTIMIZER BATCH STEPS THREADS

The data lies scaled in memory, and each way of running that PyTorch offers on a CPU without a
compiler is timed: the default and the fused optimiser, and for a CNN both memory layouts.
"""

from __future__ import annotations

import sys
import time
from itertools import pairwise

import numpy as np
import torch
from torch import nn


def make_network(shape: str) -> nn.Module:
    if shape == "cnn":
        return nn.Sequential(
            *(nn.Conv2d(1, 16, 5), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
            *(nn.Conv2d(16, 32, 5), nn.MaxPool2d(2), nn.ReLU(inplace=True)),
            *(nn.Flatten(), nn.Linear(512, 128), nn.ReLU(inplace=True), nn.Linear(128, 10)),
        )
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(map(int, shape.split("-"))):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def main() -> None:
    shape, method = sys.argv[3:5]
    batch, steps, threads = map(int, sys.argv[5:8])
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    x = torch.from_numpy(np.load(sys.argv[1])).float()
    y = torch.from_numpy(np.load(sys.argv[2]))
    x = ((x - x.mean()) / x.std()).reshape((-1, 1, 28, 28) if shape == "cnn" else (len(x), -1))
    loss = nn.MSELoss() if y.is_floating_point() else nn.CrossEntropyLoss()
    ways = [(False, False), (True, False)] + [(True, True)] * (shape == "cnn")
    best = 0.0
    for fused, channels_last in ways:
        network = make_network(shape)
        if channels_last:
            network = network.to(memory_format=torch.channels_last)
        kind = torch.optim.Adam if method == "adam" else torch.optim.SGD
        optimizer = kind(network.parameters(), lr=1e-3, fused=fused)
        rows = torch.randint(len(x), (steps + steps // 10, batch))
        for step, chosen in enumerate(rows):
            if step == steps // 10:
                start = time.perf_counter()
            optimizer.zero_grad()
            loss(network(x[chosen]), y[chosen]).backward()
            optimizer.step()
        best = max(best, steps / (time.perf_counter() - start))
    print(best)


if __name__ == "__main__":
    main()
