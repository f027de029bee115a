"""The manual's examples that need PyTorch."""

import pytest
import torch
from pages import PAGES, blocks, needs_torch, run_block
from tokenizers import Tokenizer, models
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
from transformers import PreTrainedTokenizerFast


def tagging():
    """What the examples on tokens take for granted."""
    pieces = Tokenizer(models.WordPiece({"[PAD]": 0, "[UNK]": 1, "a": 2, "b": 3, "##a": 4}))
    ids = torch.randint(1, 5, (40, 4))
    return {
        "tagger": nn.Sequential(nn.Embedding(5, 4, padding_idx=0), nn.Linear(4, 2)),
        "tagged_batches": [(ids, ids % 2)],
        "tokenizer": PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="[PAD]"),
        "sentences": [["ba", "a"], ["b"]],
        "tags_of_words": [["N", "V"], ["N"]],
    }


@pytest.mark.parametrize("page", [*filter(needs_torch, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page):
    pytest.importorskip("matplotlib")
    torch.manual_seed(0)
    y = torch.arange(300) % 3
    loader = DataLoader(TensorDataset(torch.randn(300, 10) + y[:, None], y), 50)
    model = nn.Sequential(nn.Linear(10, 16), nn.ReLU(), nn.Linear(16, 3))
    variables = {
        **tagging(),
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
