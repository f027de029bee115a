"""Trains a small CNN on Fashion-MNIST, and plots what that does to each layer.

It needs torch, matplotlib, and Debian's package dataset-fashion-mnist.
"""

import layerwise as lw
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

FASHION = "/usr/share/datasets/fashion-mnist"


def fashion(part: str) -> TensorDataset:
    images = torch.tensor(lw.load(f"{FASHION}/{part}-images-idx3-ubyte.gz"))
    labels = torch.tensor(lw.load(f"{FASHION}/{part}-labels-idx1-ubyte.gz"))
    return TensorDataset(images[:, None] / 255, labels.long())


torch.manual_seed(0)
model = nn.Sequential()
model.add_module("conv1", nn.Sequential(nn.Conv2d(1, 6, 5), nn.ReLU(), nn.MaxPool2d(2)))
model.add_module("conv2", nn.Sequential(nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2)))
model.add_module("fc1", nn.Sequential(nn.Flatten(), nn.Linear(256, 84), nn.ReLU()))
model.add_module("fc2", nn.Linear(84, 10))
optimizer = torch.optim.Adam(model.parameters(), lr=0.003)

monitor = lw.Monitor(model, fashion("t10k"), every=100, layers=["input", "*"])
for images, labels in DataLoader(fashion("train"), batch_size=64, shuffle=True):
    optimizer.zero_grad()
    nn.functional.cross_entropy(model(images), labels).backward()
    optimizer.step()
    monitor.step()

print(monitor.measure())
monitor.plot().savefig("training.png")
