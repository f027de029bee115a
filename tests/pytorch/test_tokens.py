"""A row for each labelled token or word, against the model called on each sentence alone."""

import pickle

import layerwise as lw
import numpy as np
import pytest
import torch
import transformers as hf
from architectures import ARCHITECTURES, WORDS, alone, assert_close, collate, sizes
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import nn


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def tagged(case, rows, side, key="input_ids"):
    """A token's label is its id modulo 3, and those that would have 2 have none."""
    batch = collate(case, rows, side, extra=1)
    is_labelled = (batch[case.padded[key].mask] == 1) & (batch[key] % 3 < 2)
    return {**batch, "labels": (batch[key] % 3).where(is_labelled, -100)}


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("name", ["gpt2", "xlnet", "fnet", "longformer", "t5"])
def test_each_labelled_token_is_a_row(name, side):
    case = ARCHITECTURES[name]()
    block, key = [*case.blocks][-1], [*case.padded][-1]
    rows = [case.row() for _ in range(7)]
    batches = [tagged(case, part, side, key) for part in (rows[:4], rows[4:])]
    layers, labels = lw.capture(case.model, batches, rows="tokens")
    kept = [row[key] % 3 < 2 for row in rows]
    expected = torch.cat([alone(case, block, row)[keep] for row, keep in zip(rows, kept)])
    assert_close(layers[block], expected, block)
    assert list(labels) == [int(i) % 3 for row, keep in zip(rows, kept) for i in row[key][keep]]
    assert list(labels.groups) == [i for i, keep in enumerate(kept) for _ in range(keep.sum())]


class Extended(nn.Module):
    def __init__(self, in_front):
        super().__init__()
        self.words, self.mix = nn.Embedding(WORDS, 4), nn.Linear(4, 4)
        self.extra, self.in_front = nn.Parameter(torch.randn(1, 2, 4)), in_front

    def forward(self, input_ids, attention_mask):
        parts = [self.words(input_ids), self.extra.expand(len(input_ids), 2, 4)]
        return self.mix(torch.cat(parts[::-1] if self.in_front else parts, 1))


@pytest.mark.parametrize("in_front", [True, False])
def test_the_models_own_positions_are_no_tokens(in_front):
    model, case = Extended(in_front), ARCHITECTURES["bert"]()
    batch = tagged(case, [case.row() for _ in range(4)], "right")
    expected = model.mix(model.words(batch["input_ids"][batch["labels"] >= 0])).detach()
    assert_close(
        lw.embed(model, [batch], "mix", rows="tokens", return_labels=True)[0], expected, ""
    )


@pytest.mark.parametrize("pool", ["mean", "first", "last"])
def test_the_pieces_of_a_word_are_joined(pool):
    vocabulary = {piece: i for i, piece in enumerate(["[PAD]", "[UNK]", "a", "b", "##a", "##b"])}
    pieces = Tokenizer(models.WordPiece(vocabulary))
    pieces.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="[PAD]")
    sentences, tags = [["aba", "b"], ["ba"], ["a", "bb", "a"]], [["N", "V"], ["N"], ["D", "N", "V"]]
    encoded = tokenizer(sentences, is_split_into_words=True, padding=True, return_tensors="pt")
    model = hf.BertModel(hf.BertConfig(vocab_size=6, **sizes())).eval()
    layers, labels = lw.capture(model, encoded, pool=pool, rows="tokens", labels=tags)
    join = {"mean": lambda x: x.mean(0), "first": lambda x: x[0], "last": lambda x: x[-1]}[pool]
    expected = []
    for words, ids in zip(sentences, encoded["input_ids"]):
        states = model(ids[None, ids > 0]).last_hidden_state[0].detach()
        expected += map(join, states.split([len(word) for word in words]))
    assert_close(layers["encoder.layer.1"], torch.stack(expected), pool)
    assert (list(labels), list(labels.groups)) == (list("NVNDNV"), [0, 0, 1, 2, 2, 2])


def test_token_labels_are_not_taken_for_targets():
    case = ARCHITECTURES["bert"]()
    with pytest.raises(lw.DataError, match='rows="tokens"'):
        lw.capture(case.model, [tagged(case, [case.row() for _ in range(4)], "right")])


def test_the_analysis_holds_out_sequences_and_its_result_remembers_the_capture():
    case = ARCHITECTURES["bert"]()
    batch = tagged(case, [case.row() for _ in range(80)], "right")
    layers, labels = lw.capture(case.model, batch, rows="tokens", samples=200)
    plain = {str(name): layer for name, layer in layers.items()}
    grouped = lw.analyze(plain, np.array(labels), groups=labels.groups, score_only=True)
    for given in [(layers, np.array(labels)), (plain, pickle.loads(pickle.dumps(labels)))]:
        result = lw.analyze(*given, score_only=True)
        assert (result.task, result.rows, result.held_out) == ("classify", 200, grouped.held_out)
        assert [layer.score for layer in result] == [layer.score for layer in grouped]
    assert grouped.held_out == "groups"
    tasks = lw.analyze({"bert": layers}, {"a": np.array(labels), "b": 1 - labels}, score_only=True)
    assert tasks.tasks["a"].held_out == "groups"
    tasks.save("result.json")
    best = lw.load("result.json").tasks["a"].best
    found = lw.embed(case.model, batch, best, samples=200)
    np.testing.assert_array_equal(found, layers[best.removeprefix("bert/")])
