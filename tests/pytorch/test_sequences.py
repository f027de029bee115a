"""Padded sequences: each row must come out as it does alone, with no padding at all."""

import layerwise as lw
import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

LENGTHS = [3, 6, 2, 5, 4, 6]  # as many rows as positions as features, so that shapes tell nothing
POOLS = {
    "auto": lambda tokens: tokens.mean(0),
    "max": lambda tokens: tokens.amax(0),
    "first": lambda tokens: tokens[0],
    "last": lambda tokens: tokens[-1],
    "grid": lambda tokens: nn.functional.adaptive_avg_pool1d(tokens.T, 2).T.flatten(),
}


class Encoder(nn.Module):
    """Counts positions from the left edge, as BERT and GPT-2 do."""

    def __init__(self, batch_first=True):
        super().__init__()
        self.words, self.places = nn.Embedding(20, 6), nn.Embedding(10, 6)
        self.drop, self.batch_first = nn.Dropout(), batch_first
        layer = nn.TransformerEncoderLayer(6, 2, 8, batch_first=batch_first)
        self.encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=batch_first)

    def forward(self, input_ids, cache=None, attention_mask=None):
        x = self.drop(self.words(input_ids) + self.places(torch.arange(input_ids.shape[1])))
        padding = None if attention_mask is None else attention_mask == 0
        x = self.encoder(x if self.batch_first else x.transpose(0, 1), src_key_padding_mask=padding)
        return {"last_hidden_state": x}


@pytest.fixture
def texts():
    torch.manual_seed(0)
    return [torch.randint(1, 20, (length,)) for length in LENGTHS]


def pad(texts, side):
    width = max(map(len, texts))
    gaps = [width - len(text) for text in texts]
    edges = [(gap, 0) if side == "left" else (0, gap) for gap in gaps]
    ids = torch.stack([nn.functional.pad(text, edge) for text, edge in zip(texts, edges)])
    return {"input_ids": ids, "attention_mask": (ids > 0).long(), "labels": torch.tensor(gaps)}


def check(found, rows):
    np.testing.assert_allclose(found, torch.stack(rows).detach(), atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*nested tensors")
@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("batch_first", [True, False])
def test_values_do_not_depend_on_padding_or_batch_size(texts, pool, side, batch_first):
    model = Encoder(batch_first).eval()
    alone = [POOLS[pool](model(text[None])["last_hidden_state"].reshape(-1, 6)) for text in texts]
    for size in (1, 4, 6):
        batches = [pad(texts[start : start + size], side) for start in range(0, 6, size)]
        layers, _ = lw.capture(model, batches, pool=pool)
        assert list(layers) == ["embedding", "encoder.layers.0", "encoder.layers.1"]
        check(layers["encoder.layers.1"], alone)


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_a_mask_in_a_tuple(texts):
    model, batch = Encoder(), pad(texts, "left")
    expected, _ = lw.capture(model, batch)
    for loader in ([tuple(batch.values())], [(batch, batch["labels"])]):
        layers, labels = lw.capture(model, loader)
        np.testing.assert_array_equal(layers["encoder.layers.1"], expected["encoder.layers.1"])
        np.testing.assert_array_equal(labels, batch["labels"])


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.lstm = nn.Embedding(20, 6, padding_idx=0), nn.LSTM(6, 4)

    def forward(self, ids, lengths):
        return self.lstm(pack_padded_sequence(self.words(ids), lengths, True, False))


def test_packed_sequences_and_the_padding_index(texts):
    model, batch = Recurrent(), pad(texts, "right")
    layers, _ = lw.capture(model, [(batch["input_ids"], torch.tensor(LENGTHS), batch["labels"])])
    check(layers["words"], [model.words(text).mean(0) for text in texts])
    check(layers["lstm"], [model.lstm(model.words(text))[0].mean(0) for text in texts])


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_unpooled_sequences_need_one_length(texts):
    batches = [pad(texts[:1], "right"), pad(texts[1:], "right")]
    with pytest.raises(ValueError, match="18 features in one batch and 36 in another"):
        lw.capture(Encoder(), batches, pool="none")


@pytest.mark.parametrize("options", [{"bidirectional": True}, {"proj_size": 3}])
@pytest.mark.filterwarnings("ignore:LSTM with projections")
def test_a_recurrent_layer_as_long_as_its_hidden_size(options):
    lstm, x = nn.LSTM(2, 5, batch_first=True, **options), torch.randn(4, 5, 2)
    check(lw.embed(lstm, x, "output"), list(lstm(x)[0].mean(1)))


class TimeFirst(nn.Module):
    def __init__(self, turns, predicts):
        super().__init__()
        self.words, self.gru, self.fc = nn.Embedding(20, 3), nn.GRU(3, 4), nn.Linear(4, 2)
        self.turns, self.predicts = turns, predicts

    def forward(self, ids):
        states = self.gru(self.words(ids.T if self.turns else ids))[0]
        return self.fc(states[-1] if self.predicts else states)


@pytest.mark.parametrize("turns", [True, False])
@pytest.mark.parametrize("predicts", [True, False])
@pytest.mark.parametrize("sizes", [(6, 6), (6, 5, 1), (1, 6, 5)])
def test_time_first_with_as_many_samples_as_positions(turns, predicts, sizes):
    torch.manual_seed(0)
    model, ids = TimeFirst(turns, predicts), torch.randint(20, (12, 6))
    batches = [(part if turns else part.T, torch.zeros(len(part))) for part in ids.split(sizes)]
    layers, _ = lw.capture(model, batches)
    check(layers["words"], list(model.words(ids).mean(1)))
    check(layers["gru"], list(model.gru(model.words(ids.T))[0].mean(0)))
    np.testing.assert_array_equal(lw.embed(model, batches, "words"), layers["words"])
