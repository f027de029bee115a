"""capture and embed on images and vectors, against the modules called by hand."""

import os
import pickle
import re
import subprocess
import sys

import layerwise as lw
import numpy as np
import pytest
import torch
from program import ROOT
from torch import nn
from torch.utils.data import BatchSampler, DataLoader, SubsetRandomSampler, TensorDataset


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def same(found, expected):
    expected = expected.detach().float().flatten(1).numpy()
    np.testing.assert_allclose(found, expected, atol=1e-5, rtol=1e-4)


def mlp():
    return nn.Sequential(nn.Linear(4, 6), nn.ReLU(inplace=True), nn.Dropout(), nn.Linear(6, 2))


def vectors(rows=10):
    return torch.randn(rows, 4), torch.arange(rows) % 2


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(8, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 8, 1))

    def forward(self, x):
        return x + self.body(x)


class ResNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.act = nn.Conv2d(1, 8, 1), nn.BatchNorm2d(8), nn.ReLU()
        self.stage1 = nn.Sequential(Residual(), Residual())
        self.stage2 = nn.Sequential(Residual())
        self.unused, self.fc = nn.Linear(1, 1), nn.Linear(8, 3)

    def forward(self, x):
        return self.fc(self.stage2(self.stage1(self.act(self.norm(self.conv(x))))).mean((2, 3)))


def names(model, loader, *arguments, **keywords):
    return list(lw.capture(model, loader, *arguments, **keywords)[0])


def test_the_blocks_are_found():
    images = torch.randn(3, 1, 8, 8)
    blocks = ["act", "stage1.0", "stage1.1", "stage2.0", "fc"]
    assert names(ResNet(), images) == blocks
    wrapped = nn.Sequential(ResNet(), nn.Linear(3, 2))
    assert names(wrapped, images) == [*(f"0.{name}" for name in blocks), "1"]
    assert names(nn.DataParallel(ResNet()), images) == blocks
    assert names(mlp(), vectors()) == ["0", "1", "3"]
    assert names(nn.Linear(4, 2), vectors()) == ["output"]


def test_names_and_patterns():
    model, images = ResNet(), torch.randn(3, 1, 8, 8)
    assert names(model, images, ["fc", "input", "conv"]) == ["input", "conv", "fc"]
    assert names(model, images, "stage1.*") == ["stage1.0", "stage1.1"]
    assert len(names(model, images, "stage2.**")) == 5
    assert names(model, images, Residual) == ["stage1.0", "stage1.1", "stage2.0"]
    assert names(model, images, [re.compile(r"stage\d"), model.fc]) == ["stage1", "stage2", "fc"]
    assert names(model, images, nn.Linear) == ["fc"]
    with pytest.raises(ValueError, match="no layer 'stag1.0'; the nearest names are 'stage1.0'"):
        names(model, images, ["stag1.0"])
    with pytest.raises(ValueError, match="'unused' did not run"):
        names(model, images, ["fc", "unused"])


def test_an_in_place_relu_leaves_the_linear_layer_alone():
    model, (x, y) = mlp(), vectors()
    layers, labels = lw.capture(model, [(x, y)])
    same(layers["0"], model[0](x))
    assert layers["0"].min() < 0 == layers["1"].min()
    np.testing.assert_array_equal(labels, y)


class Twice(nn.Module):
    def __init__(self):
        super().__init__()
        self.step = nn.Linear(4, 4)

    def forward(self, x):
        return self.step(self.step(x))


def test_a_module_called_twice_is_two_layers():
    model, x = Twice(), torch.randn(100, 4)
    for asked in (None, "step"):
        layers, _ = lw.capture(model, x, asked)
        assert list(layers) == ["step", "step#2"]
        same(layers["step"], model.step(x))
        same(layers["step#2"], model(x))
    same(lw.embed(model, x, "step"), model.step(x))
    same(lw.embed(model, x, "step#2"), model(x))
    repeated = nn.Sequential(model.step, nn.Identity(), model.step)
    assert names(repeated, x) == ["0", "2"]
    same(lw.embed(repeated, x, "2"), model(x))


class Wrapping(nn.Module):
    def __init__(self, wrap):
        super().__init__()
        self.wrap = wrap

    def forward(self, x):
        return self.wrap(x)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda x: (x, -x),
        lambda x: (None, x.sum(), [x.argmax(1), x]),
        lambda x: {"loss": x.sum(), "aux": -x, "out": x},
        lambda x: {"anything": x, "else": -x},
    ],
)
def test_a_tuple_or_dict_gives_its_main_tensor(wrap):
    x = torch.randn(5, 4)
    same(lw.embed(nn.Sequential(Wrapping(wrap)), x, "0"), x)


def test_rows_and_labels_stay_aligned():
    x, y = torch.randn(18, 4), torch.arange(18)
    model, loader = mlp(), DataLoader(TensorDataset(x, y), batch_size=4, shuffle=True)
    layers, labels = lw.capture(model, loader)
    assert sorted(labels) == list(range(18)) != list(labels)
    same(layers["0"], model[0](x[labels]))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64])
def test_other_precisions(dtype):
    model, x, y = mlp().to(dtype), torch.randn(40, 4), torch.randn(40)
    layers, labels = lw.capture(model, (x, y))
    output = model[0](x.to(dtype))
    same(layers["0"], output)
    np.testing.assert_array_equal(labels, y)
    direct = lw.analyze(output.T.contiguous().T, y, precision="double")[0].curve
    np.testing.assert_allclose(
        direct, lw.analyze(layers, y, precision="double")[0].curve, atol=1e-6
    )


def test_the_model_is_left_as_it_was_found():
    model, images = ResNet(), torch.randn(3, 1, 8, 8)
    model.stage1.eval()
    seen = []
    model.act.register_forward_hook(
        lambda m, *_: seen.append((m.training, torch.is_grad_enabled()))
    )

    def state():
        modules = [(m.training, len(m._forward_hooks)) for m in model.modules()]
        return modules, model.norm.running_mean.tolist(), torch.is_grad_enabled()

    before = state()
    lw.capture(model, images)
    with pytest.raises(RuntimeError):
        lw.capture(model, [images, torch.randn(3, 2, 8, 8)])
    assert state() == before
    assert set(seen) == {(False, False)}


def test_pooling_of_maps():
    model, images = ResNet(), torch.randn(3, 1, 8, 8)
    maps = model.conv(images)
    quarters = maps.unflatten(3, (2, 4)).unflatten(2, (2, 4)).mean((3, 5))
    expected = {"mean": maps.mean((2, 3)), "max": maps.amax((2, 3)), "grid": quarters, 2: quarters}
    for pool, values in {**expected, "none": maps, "auto": maps}.items():
        same(lw.embed(model, images, "conv", pool), values)
    same(lw.embed(model, images, "conv", lambda x, mask: x[..., 0, 0]), maps[..., 0, 0])
    assert lw.embed(model, torch.randn(2, 1, 30, 30), "conv").shape == (2, 8 * 11 * 11)
    with pytest.raises(ValueError, match="one of auto, mean"):
        lw.capture(model, images, pool="average")


def test_channels_are_told_from_positions():
    linear, conv, x = nn.Linear(5, 5), nn.Conv1d(5, 5, 1), torch.randn(5, 5, 5, 5)
    same(lw.embed(linear, x, "output", "mean"), linear(x).mean((1, 2)))
    same(lw.embed(conv, x[0], "output"), conv(x[0]).mean(2))


def test_embed_pools_as_capture_did_and_stops_early():
    model, labels = ResNet(), torch.arange(140) % 2
    images = torch.randn(140, 1, 4, 4) + 3 * labels[:, None, None, None]
    layers, _ = lw.capture(model, images, "stage1.*", pool="max")
    best = pickle.loads(pickle.dumps(lw.analyze(layers, labels))).best
    later = []
    model.fc.register_forward_hook(lambda *_: later.append(1))
    np.testing.assert_array_equal(lw.embed(model, images, best), layers[best])
    trials = len(later)
    lw.embed(model, images[:2], best)
    assert len(later) == 2 * trials  # as many for one batch as for three


def test_it_stops_after_the_rows_asked_for():
    x, y = vectors(4)
    loader, shares = iter([(x, y)] * 5), []
    layers, labels = lw.capture(mlp(), loader, samples=10, progress=lambda _, s: shares.append(s))
    assert (len(layers["0"]), len(labels), len(list(loader))) == (10, 10, 2)
    assert shares == [0, 0.4, 0.8, 1]
    with pytest.raises(ValueError, match="no batch"):
        lw.capture(mlp(), loader)


def test_what_does_not_fit_goes_to_disk(tmp_path):
    model, data = mlp(), vectors(300)
    held, labels = lw.capture(model, data)
    spilt, _ = lw.capture(model, data, memory="3k", folder=tmp_path / "scratch")
    assert [isinstance(values, np.memmap) for values in spilt.values()] == [True, True, False]
    assert lw.analyze(spilt, labels).to_dict() == lw.analyze(held, labels).to_dict()
    assert list((tmp_path / "scratch").iterdir()) == []


def test_a_list_is_inputs_and_labels_unless_it_can_be_batches():
    model, x, y = mlp(), torch.randn(10, 4), torch.arange(10)
    for labels in (y, y.numpy(), y.tolist()):
        layers, found = lw.capture(model, [x, labels])
        assert (len(layers["0"]), list(found)) == (10, list(range(10)))
    layers, found = lw.capture(model, [x, x])
    assert (len(layers["0"]), found) == (20, None)


def test_a_path_and_raw_pixels_are_explained():
    with pytest.raises(lw.ArgumentError, match="open it first"):
        lw.capture(mlp(), "images.npy")
    with pytest.raises(lw.DataError, match="uint8.*make them floats"):
        lw.capture(mlp(), np.zeros((5, 4), np.uint8))


def test_forms_of_batches():
    model, (x, y) = mlp(), vectors()
    for loader, how in [
        (TensorDataset(x, y), {}),
        ((x.double().numpy(), y.tolist()), {}),
        ([(x, y, torch.arange(10))], {}),
        ([(x, torch.arange(10), y)], {"labels": 2}),
        ([{"image": x, "label": y, "index": torch.arange(10), "path": ["a"] * 10}], {}),
        ([{"input": x, "digit": y}], {"labels": "digit"}),
        ([(x, {"digit": y})], {"labels": "digit"}),
        ([(y, x)], {"labels": 0, "forward": lambda model, batch: model(batch[1])}),
        ([{"a": x, "b": [y]}], {"labels": lambda b: b["b"][0], "forward": lambda m, b: m(b["a"])}),
    ]:
        layers, labels = lw.capture(model, loader, **how)
        same(layers["0"], model[0](x))
        np.testing.assert_array_equal(labels, y)
    assert lw.capture(model, [x])[1] is None
    with pytest.raises(ValueError, match="forward="):
        lw.capture(model, [{"left": x, "right": x}])


def test_labels_of_several_parts():
    model, (x, y) = mlp(), vectors(6)
    pairs = DataLoader([(row, [int(label), 7]) for row, label in zip(x, y)], 4)
    np.testing.assert_array_equal(lw.capture(model, pairs)[1], [[label, 7] for label in y])
    same(lw.embed(model, [(x, {"digit": y})], "0"), model[0](x))


def test_labels_given_as_values():
    model, (x, y) = mlp(), vectors(70)
    for values in (y, y.numpy(), y.tolist(), ["ab"[label] for label in y]):
        layers, labels = lw.capture(model, x, labels=values)
        same(layers["0"], model[0](x))
        np.testing.assert_array_equal(labels, values)
    assert lw.Monitor(model, x, labels=y).measure().to_dict() == (
        lw.Monitor(model, (x, y)).measure().to_dict()
    )
    with pytest.raises(ValueError, match="one number of rows"):
        lw.capture(model, x, labels=y[1:])
    with pytest.raises(ValueError, match="let it yield the labels"):
        lw.capture(model, DataLoader(x), labels=y)


@pytest.mark.filterwarnings("error")
def test_embed_with_a_shuffling_loader():
    model, x = mlp(), torch.randn(18, 4)
    data = TensorDataset(x, torch.arange(18))
    batcher = BatchSampler(SubsetRandomSampler(range(18)), 4, False)
    for loader in (DataLoader(data, 4, shuffle=True), DataLoader(data, batch_sampler=batcher)):
        features, labels = lw.embed(model, loader, "0", return_labels=True)
        same(features, model[0](x[labels]))
        with pytest.warns(UserWarning, match="return_labels=True"):
            lw.embed(model, loader, "0")
    same(lw.embed(model, DataLoader(data, 4), "0"), model[0](x))


class Scaling(nn.Module):
    def forward(self, x, scale=None):
        return x if scale is None else x * scale


class Flagged(nn.Module):
    def forward(self, x, negate=False):
        return -x if negate else x


@pytest.mark.filterwarnings("error")
def test_batches_of_three_items():
    (x, y), index, scale = vectors(), torch.arange(10), torch.rand(10, 1)
    with pytest.raises(ValueError, match=r"labels=1 \(items 0: \(10, 4\), 1: \(10,\), 2: "):
        lw.capture(Scaling(), [(x, y, index)])
    same(lw.embed(Scaling(), [(x, y, index)], "output"), x)
    with pytest.raises(ValueError, match="labels=2"):
        lw.capture(Scaling(), [(x, scale, y)])
    with pytest.warns(UserWarning, match="item 1 of a batch is not passed"):
        lw.embed(Scaling(), [(x, scale, y)], "output")
    same(lw.embed(Scaling(), [(x, scale, y)], "output", labels=2), x * scale)
    np.testing.assert_array_equal(lw.capture(Flagged(), [(x, y, index)])[1], y)
    np.testing.assert_array_equal(lw.capture(Flagged(), [(x, index, y)], labels=2)[1], y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1, 4])
def test_squeeze_on_a_batch_of_one_row(size):
    model = nn.Sequential(
        Wrapping(torch.squeeze), nn.Linear(4, 3), nn.Linear(3, 1), Wrapping(torch.squeeze)
    )
    x = torch.randn(9, 4, 1)
    layers, _ = lw.capture(model, DataLoader(x, size))
    assert list(layers) == ["0", "1", "2", "3"]
    same(layers["1"], model[:2](x))
    same(layers["3"], model(x)[:, None])


def test_a_dropped_layer_is_announced():
    model = nn.Sequential(nn.Linear(4, 3), Wrapping(lambda x: x[:2]), nn.Linear(3, 2))
    with pytest.warns(UserWarning, match="is left out") as caught:
        assert names(model, [torch.randn(2, 4), torch.randn(3, 4)]) == ["0"]
    assert "layer '2' is left out, as it gives the shape (2, 2)" in str(caught[-1].message)
    x = torch.randn(3, 4)  # a first batch like this fails the spot check, so its rows run alone
    same(lw.capture(model, x)[0]["2"], model[2](model[0](x)))


class Imputing(nn.Module):
    def forward(self, x, mask):
        return x.mul_(mask)


def test_a_mask_of_features_is_no_padding_and_inputs_are_not_changed():
    x, mask = torch.rand(2, 3) + 1, torch.tensor([[0, 1, 1], [1, 1, 1]])
    same(lw.embed(Imputing(), [(x, mask)], "output"), x * mask)
    assert x.min() >= 1


@pytest.mark.parametrize("order", ["layerwise torch", "torch layerwise"])
def test_any_order_of_imports_and_a_forked_child(order):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, ROOT / "tests" / "guest.py", *order.split()]
    assert subprocess.check_output(command, env=environment, timeout=120) == b"good\n"
