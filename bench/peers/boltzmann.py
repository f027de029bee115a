"""Hand-written float32 PCD, as its users write it. Prints the updates a second.

usage: boltzmann.py numpy|torch|sklearn|torch-dbm IMAGES.npy THREADS STEPS
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

BATCH, RATE, HIDDEN, DEEP, SWEEPS = 25, 0.01, 500, (400, 100), 5
Step = Callable[[Any], None]


def numpy_rbm(data: Any, _threads: int) -> tuple[Any, Step]:
    rng = np.random.default_rng(0)
    weights = rng.normal(0, 0.04, (data.shape[1], HIDDEN)).astype(np.float32)
    a, b = np.zeros(data.shape[1], np.float32), np.zeros(HIDDEN, np.float32)
    h = np.zeros((BATCH, HIDDEN), np.float32)
    signs = np.repeat(np.array([RATE / BATCH, -RATE / BATCH], np.float32), BATCH)[:, None]

    def sigmoid(field: Any) -> Any:
        return 1 / (1 + np.exp(-field))

    def step(x: Any) -> None:
        v = rng.random(x.shape, np.float32) < sigmoid(h @ weights.T + a)
        both = np.concatenate([x, v], dtype=np.float32)
        means = sigmoid(both @ weights + b)
        h[:] = rng.random(h.shape, np.float32) < means[BATCH:]
        means *= signs
        weights[:] += both.T @ means
        a[:] += signs[:, 0] @ both
        b[:] += means.sum(0)

    return data, step


def torch_rbm(data: Any, threads: int) -> tuple[Any, Step]:
    import torch

    torch.set_num_threads(threads)
    weights = 0.04 * torch.randn(data.shape[1], HIDDEN)
    a, b, h = torch.zeros(data.shape[1]), torch.zeros(HIDDEN), torch.zeros(BATCH, HIDDEN)
    signs = torch.tensor([RATE / BATCH, -RATE / BATCH]).repeat_interleave(BATCH)[:, None]

    def step(x: Any) -> None:
        v = torch.rand_like(x).lt_(torch.addmm(a, h, weights.T).sigmoid_())
        both = torch.cat([x, v])
        means = torch.addmm(b, both, weights).sigmoid_()
        h.uniform_().lt_(means[BATCH:])
        means *= signs
        weights.addmm_(both.T, means)
        a.addmv_(both.T, signs[:, 0])
        b.add_(means.sum(0))

    return torch.from_numpy(data), step


def torch_dbm(data: Any, threads: int) -> tuple[Any, Step]:
    """Algorithm 3 of Montavon's thesis, with the input's product taken out of the sweeps."""
    import torch

    torch.set_num_threads(threads)
    sizes = (data.shape[1], *DEEP)
    w, v = (0.04 * torch.randn(m, n) for m, n in zip(sizes, DEEP, strict=False))
    offsets = [torch.from_numpy(data.mean(0)).clamp(0.01, 0.99)]
    offsets += [torch.full((n,), 0.21) for n in DEEP]
    a, b, c = biases = [offset.logit() for offset in offsets]
    alpha, beta, gamma = offsets
    particles = torch.zeros(BATCH, DEEP[0])
    signs = torch.tensor([RATE / BATCH, -RATE / BATCH]).repeat_interleave(BATCH)[:, None]

    def draw(field: Any, offset: Any) -> Any:
        return torch.rand_like(field).lt_(field.sigmoid_()).sub_(offset)

    def step(inputs: Any) -> None:
        x = inputs - alpha
        below = torch.addmm(b, x, w)
        y = draw(below.clone(), beta)
        for _ in range(SWEEPS):
            z = draw(torch.addmm(c, y, v), gamma)
            y = draw(torch.addmm(below, z, v.T), beta)
        xm = draw(torch.addmm(a, particles, w.T), alpha)
        zm = draw(torch.addmm(c, particles, v), gamma)
        particles.copy_(draw(torch.addmm(b, xm, w).addmm_(zm, v.T), beta))
        xs, ys, zs = torch.cat([x, xm]), torch.cat([y, particles]), torch.cat([z, zm])
        w.addmm_(xs.T, signs * ys)
        v.addmm_(ys.T, signs * zs)
        shifts = [0.01 * states.mean(0) for states in (x, y, z)]
        a.addmv_(w, shifts[1])
        b.addmv_(w.T, shifts[0]).addmv_(v, shifts[2])
        c.addmv_(v.T, shifts[1])
        for bias, offset, shift, states in zip(biases, offsets, shifts, (xs, ys, zs), strict=True):
            bias.addmv_(states.T, signs[:, 0])
            offset.add_(shift)

    return torch.from_numpy(data), step


def time_steps(data: Any, step: Step, steps: int) -> float:
    batches = [data[first : first + BATCH] for first in range(0, BATCH * steps, BATCH)]
    for batch in batches[:20]:
        step(batch)
    start = time.perf_counter()
    for batch in batches:
        step(batch)
    return time.perf_counter() - start


def time_sklearn(data: Any, steps: int) -> float:
    from sklearn.neural_network import BernoulliRBM

    model = BernoulliRBM(HIDDEN, learning_rate=RATE, batch_size=BATCH, n_iter=1, random_state=0)
    start = time.perf_counter()
    model.fit(data[: BATCH * steps])
    return time.perf_counter() - start


def main(name: str, path: str, threads: int, steps: int) -> None:
    data = np.load(path)[: BATCH * steps].astype(np.float32)
    if name == "sklearn":
        seconds = time_sklearn(data, steps)
    else:
        make = {"numpy": numpy_rbm, "torch": torch_rbm, "torch-dbm": torch_dbm}[name]
        seconds = time_steps(*make(data, threads), steps)
    print(steps / seconds)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
