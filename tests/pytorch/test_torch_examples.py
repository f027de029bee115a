"""The manual's examples that need PyTorch."""

import pytest
import torch
from pages import PAGES, blocks, needs_torch, run_block
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


@pytest.mark.parametrize("page", [*filter(needs_torch, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page):
    pytest.importorskip("matplotlib")
    torch.manual_seed(0)
    y = torch.arange(300) % 3
    loader = DataLoader(TensorDataset(torch.randn(300, 10) + y[:, None], y), 50)
    model = nn.Sequential(nn.Linear(10, 16), nn.ReLU(), nn.Linear(16, 3))
    variables = {
        "model": model,
        "loader": loader,
        "validation_loader": loader,
        "loss": nn.CrossEntropyLoss(),
        "optimizer": torch.optim.SGD(model.parameters(), 0.1),
    }
    for language, code in blocks(page):
        if language == "python":
            run_block(page, language, code, variables)
    assert len(variables["features"]) == len(y)
