"""Models and batches whose sizes and names mislead, against plain PyTorch."""

import copy

import layerwise as lw
import numpy as np
import pytest
import torch
import transformers as hf
from architectures import ARCHITECTURES, WORDS, alone, assert_close, collate, sizes
from torch import nn
from torch.nn.utils.rnn import pad_sequence

LENGTHS = torch.tensor([4, 2, 5, 3])
REAL = torch.arange(6) < LENGTHS[:, None]


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def same(found, rows):
    assert_close(found, torch.stack(list(rows)).detach(), "")


class Custom(nn.Module):
    """A model of these modules, whose forward pass is a function of it and its inputs."""

    def __init__(self, call, **modules):
        super().__init__()
        self.call = call
        for name, module in modules.items():
            self.add_module(name, module)
        self.eval()

    def forward(self, *args, **kwargs):
        return self.call(self, *args, **kwargs)


def block():
    return nn.TransformerEncoderLayer(6, 2, 8, batch_first=True)


def unpadded(module, x):
    return [module(row[None, :length])[0].mean(0) for row, length in zip(x, LENGTHS)]


@pytest.mark.parametrize(
    ("key", "value", "is_padding"),
    [
        ("mask", REAL, lambda m: ~m),
        ("mask", ~REAL, lambda m: m),
        ("padding_mask", REAL.float(), lambda m: m == 0),
        ("attention_mask", ~REAL, lambda m: m),
        ("attn_mask", (~REAL * -1e9)[:, None, None], lambda m: m[:, 0, 0] < 0),
        ("lengths", LENGTHS, lambda n: torch.arange(6) >= n[:, None]),
    ],
)
def test_padding_under_any_name_and_sign(key, value, is_padding):
    def call(model, x, **given):
        return model.block(x, src_key_padding_mask=is_padding(given[key])[:, : x.shape[1]])

    model, x = Custom(call, block=block()), torch.randn(4, 6, 6)
    same(lw.embed(model, [{"x": x, key: value}], "block"), unpadded(model.block, x))


def test_a_mask_that_nothing_settles_is_asked_for():
    model, x = Custom(lambda model, x, mask: model.block(x), block=block()), torch.randn(4, 6, 6)
    batches = [{"x": x, "mask": REAL}]
    with pytest.raises(lw.DataError, match="'mask' marks the tokens or the padding; pass mask="):
        lw.capture(model, batches)
    same(lw.embed(model, batches, "block", mask=lambda b: b["mask"]), unpadded(model.block, x))


def test_padding_that_only_the_ids_show():
    model, ids = (
        nn.Sequential(nn.Embedding(WORDS, 6), block()).eval(),
        torch.randint(4, WORDS, (4, 6)),
    )
    same(lw.embed(model, ids * REAL, "1"), unpadded(model, ids))
    with pytest.raises(lw.DataError, match="padded with 3.*mask="):
        lw.capture(model, ids.where(REAL, 3))


def test_a_tokenizer_that_pads_with_its_end_token():
    config = hf.GPT2Config(
        vocab_size=WORDS, n_embd=6, n_layer=1, n_head=2, bos_token_id=3, eos_token_id=3
    )
    model = hf.GPT2Model(config).eval()
    ids = torch.randint(4, WORDS, (4, 6)).where(torch.arange(6) < LENGTHS[:, None] - 1, 3)
    found = lw.embed(model, {"input_ids": ids, "attention_mask": REAL.long()}, "ln_f")
    same(found, unpadded(lambda row: model(row).last_hidden_state, ids))
    with pytest.raises(lw.DataError, match="end token.*attention_mask"):
        lw.capture(model, ids)


def test_sequences_that_the_model_pads():
    model = Custom(lambda model, rows: model.block(pad_sequence(rows, True)), block=block())
    x = torch.randn(4, 6, 6)
    batch = [row[:length] for row, length in zip(x, LENGTHS)], torch.arange(4)
    same(lw.embed(model, [batch], "block"), unpadded(model.block, x))


def test_texts_that_forward_tokenizes():
    case, texts = ARCHITECTURES["bert"](), ["ab", "cdef", "g", "hijkl"]
    rows = {text: {"input_ids": torch.tensor([ord(c) % WORDS for c in text])} for text in texts}

    def embed(extra):
        def forward(model, batch):
            return model(**collate(case, [rows[text] for text in batch[0]], extra=extra))

        return lw.embed(case.model, [(texts, torch.arange(4))], "encoder.layer.1", forward=forward)

    same(embed(0), (alone(case, "encoder.layer.1", row).mean(0) for row in rows.values()))
    with pytest.raises(lw.DataError, match="padding that the batch does not show"):
        embed(1)


def test_several_padded_sequences_in_a_row_are_not_pooled():
    model = hf.BertForMultipleChoice(hf.BertConfig(vocab_size=WORDS, **sizes()))
    batch = {"input_ids": torch.randint(4, WORDS, (2, 2, 6)), "attention_mask": REAL.view(2, 2, 6)}
    with pytest.raises(lw.DataError, match="'bert.encoder.layer.1' has several padded.*`pool`"):
        lw.capture(model, [batch], "bert.encoder.layer.1")


def test_a_decoder_is_not_taken_for_a_coarser_encoder():
    case = ARCHITECTURES["whisper"]()
    batch = collate(case, [case.row() for _ in range(3)])
    batch = {key: batch[key] for key in ("input_features", "attention_mask")}

    def forward(model, batch):
        prompt = torch.arange(4, 8).expand(len(batch["input_features"]), 4)
        return model(**batch, decoder_input_ids=prompt)

    with pytest.raises(lw.DataError, match="'decoder.layers.1'.*`pool`"):
        lw.capture(case.model, [batch], "decoder.layers.1", forward=forward)


def test_a_target_that_is_given_as_labels_feeds_the_decoder():
    config = ARCHITECTURES["t5"]().model.config
    config.decoder_start_token_id = 0
    model, ids = hf.T5ForConditionalGeneration(config).eval(), torch.randint(4, WORDS, (4, 6))
    found = lw.embed(model, [{"input_ids": ids, "labels": ids.where(REAL, -100)}], "decoder")
    outputs = (
        model(x[None], labels=x[None, :n], output_hidden_states=True) for x, n in zip(ids, LENGTHS)
    )
    same(found, (output.decoder_hidden_states[-1][0].mean(0) for output in outputs))


def test_without_a_target_the_encoder_runs_alone():
    case = ARCHITECTURES["whisper"]()
    batch = collate(case, [case.row() for _ in range(3)])
    whole, _ = lw.capture(case.model, [batch])
    layers, _ = lw.capture(case.model, [{k: x for k, x in batch.items() if "decoder" not in k}])
    assert list(layers) == [name for name in whole if name.startswith("encoder")]
    assert_close(layers["encoder.layers.1"], whole["encoder.layers.1"], "")


def test_keywords_pass_through_a_wrapper():
    bert = hf.BertModel(hf.BertConfig(vocab_size=WORDS, **sizes()))
    model = Custom(lambda model, **given: model.bert(**given), bert=bert)
    batch = {"token_type_ids": REAL.long(), "input_ids": torch.randint(4, WORDS, (4, 6))}
    same(lw.embed(model, [batch], "bert.encoder"), bert(**batch).last_hidden_state.mean(1))


def test_heads_stand_side_by_side():
    heads = Custom(lambda _, x: x.unflatten(2, (2, 3)).transpose(1, 2))
    model = Custom(lambda m, x, lengths: m.heads(m.mix(x)), mix=nn.Linear(6, 6), heads=heads)
    x = torch.randn(4, 6, 6)
    same(lw.embed(model, [{"x": x, "lengths": LENGTHS}], "heads"), unpadded(model.mix, x))


def test_axes_that_nothing_tells_apart_are_asked_for():
    with pytest.raises(lw.DataError, match="'output'.*which axis holds its features.*pool"):
        lw.capture(nn.Tanh(), torch.randn(3, 4, 4), "output")


def test_a_block_that_returns_the_residual_stream_in_two_parts():
    def step(module, change, stream):
        return module.mix(change + stream), change + stream

    def call(model, x):
        return torch.add(*model.blocks[1](*model.blocks[0](x, x)))

    blocks = nn.ModuleList(Custom(step, mix=nn.Linear(4, 4)) for _ in range(2))
    model, x = Custom(call, blocks=blocks), torch.randn(3, 5, 4)
    same(lw.embed(model, x, "blocks.1"), model(x).mean(1))


def test_a_module_whose_forward_is_called_directly():
    model, x = Custom(lambda model, x: model.mix.forward(x), mix=nn.Linear(4, 3)), torch.randn(5, 4)
    layers, _ = lw.capture(model, x)
    assert list(layers) == ["mix"]
    assert "forward" not in vars(model.mix)
    same(layers["mix"], model(x))


def test_weight_norm_and_compilation():
    model = nn.Sequential(nn.utils.parametrizations.weight_norm(nn.Conv1d(4, 4, 1)), nn.Tanh())
    x = torch.randn(4, 4, 4)
    model.compile(backend="eager")
    with torch.no_grad():
        expected = model(x).amax(2)
    layers, _ = lw.capture(model, x, pool="max")
    torch.compiler.reset()
    assert list(layers) == ["0", "1"]
    same(layers["1"], expected)


def test_a_random_model_follows_the_seed_and_not_the_batch():
    model = Custom(lambda model, x: model.mix(x + torch.randn_like(x)), mix=nn.Linear(4, 20))
    x, state = torch.randn(6, 4), torch.get_rng_state()
    first = lw.embed(model, x, "mix", seed=1)
    np.testing.assert_array_equal(lw.embed(model, list(x.split(4)), "mix", seed=1), first)
    assert not np.allclose(lw.embed(model, x, "mix", seed=2), first)
    assert torch.equal(torch.get_rng_state(), state)


def test_a_model_that_takes_no_single_row():
    def call(model, x, lengths):
        return model.head(model.block(x).mean(1).squeeze().softmax(1))

    model, x = Custom(call, block=block(), head=nn.Linear(6, 2)), torch.randn(4, 6, 6)
    layers, _ = lw.capture(model, [{"x": x, "lengths": LENGTHS}], ["block", "head"])
    same(layers["block"], unpadded(model.block, x))
    statistics = nn.BatchNorm1d(6, track_running_stats=False)
    with pytest.warns(UserWarning, match="depend on the batches"):
        same(lw.embed(statistics, x[0], "output"), statistics(x[0]))


def test_rows_in_an_object_that_cannot_be_cut():
    class Graphs:
        features = torch.randn(5, 4)

    model = Custom(lambda model, graphs: model.mix(graphs.features), mix=nn.Linear(4, 3))
    layers, _ = lw.capture(model, [(Graphs(), torch.arange(5))])
    same(layers["mix"], model(Graphs()))


def test_a_monitor_inside_autocast_leaves_the_gradients_alone():
    model, x = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1)), torch.randn(40, 4)
    unwatched, monitor = copy.deepcopy(model), lw.Monitor(model, (x, x[:, 0] > 0), every=1)
    with torch.autocast("cpu", torch.bfloat16):
        monitor.step()
        loss = model(x).sum() + unwatched(x).sum()
    loss.backward()
    assert torch.equal(model[0].weight.grad, unwatched[0].weight.grad)


def test_a_stored_result_remembers_the_pooling():
    model, labels = nn.Conv1d(2, 3, 2), torch.arange(60) % 2
    x = torch.randn(60, 2, 5) + 3 * labels[:, None, None]
    lw.analyze(*lw.capture(model, (x, labels), pool="max")).save("max.json")
    same(lw.embed(model, x, lw.load("max.json").best), model(x).amax(2))
    lw.analyze(*lw.capture(model, (x, labels), pool=lambda t, _: t[..., 0])).save("own.json")
    with pytest.raises(lw.ArgumentError, match="pass it again as `pool`"):
        lw.embed(model, x, lw.load("own.json").best)
