"""Tiny random models of many architectures, each with rows for it and the names of its blocks."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import timm
import torch
import transformers as hf
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

WORDS = 40
ARCHITECTURES = {}


@dataclass
class Padded:
    """An input whose length varies, along `axis` of one row."""

    mask: str | None = "attention_mask"
    value: float = 0
    axis: int = 0
    width: int | None = None  # the only one that the model takes


@dataclass
class Case:
    model: nn.Module
    row: object  # makes one row's inputs, with no padding
    blocks: dict  # for some blocks, a function from the output for one row to positions by features
    padded: dict = field(default_factory=dict)
    sides: tuple = ("right", "left")
    pools: tuple = ("mean", "max", "first", "last")


def collate(case, rows, side="right", extra=0):
    batch = {}
    for key in rows[0]:
        values = [row[key] for row in rows]
        if how := case.padded.get(key):
            lengths = [value.shape[how.axis] for value in values]
            gaps = [(how.width or max(lengths) + extra) - length for length in lengths]
            edges = [(gap, 0) if side == "left" else (0, gap) for gap in gaps]
            values = [
                nn.functional.pad(x.movedim(how.axis, -1), edge, value=how.value).movedim(
                    -1, how.axis
                )
                for x, edge in zip(values, edges)
            ]
            if how.mask:
                ones = [torch.ones(length, dtype=torch.int64) for length in lengths]
                batch[how.mask] = torch.stack(list(map(nn.functional.pad, ones, edges)))
        batch[key] = torch.stack(values)
    return batch


def alone(case, name, row):
    """A block's positions by features, from plain PyTorch."""
    seen = []

    def keep(module, inputs, output):
        seen.append(output if torch.is_tensor(output) else output[0])

    with case.model.get_submodule(name).register_forward_hook(keep), torch.no_grad():
        case.model.eval()(**collate(case, [row]))
    return case.blocks[name](seen[0], row)


def assert_close(found, expected, name):
    expected = np.asarray(expected)
    atol = 2e-4 * np.abs(expected).max()
    np.testing.assert_allclose(found, expected, rtol=0, atol=atol, err_msg=name)


def architecture(build):
    ARCHITECTURES[build.__name__] = build
    return build


def tokens(output, row):
    return output.reshape(-1, output.shape[-1])


def channels(output, row):
    return output[0].flatten(1).T


def between(low, high):
    return int(torch.randint(low, high + 1, ()))


def words(longest=8):
    return torch.randint(4, WORDS, (between(2, longest),))


def sizes():
    """Narrow enough for the width, the length and the batch size to coincide often."""
    width = 4 * between(1, 2)
    return {
        "hidden_size": width,
        "intermediate_size": 8,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }


def text_model(kind, block, **settings):
    settings = {
        "vocab_size": WORDS,
        "pad_token_id": 1,
        "bos_token_id": 0,
        "eos_token_id": 2,
    } | settings
    model = hf.AutoModel.from_config(hf.AutoConfig.for_model(kind, **settings))
    return Case(
        model, lambda: {"input_ids": words()}, {block: tokens}, {"input_ids": Padded(value=1)}
    )


def add_text(kind, block, make=sizes, **settings):
    ARCHITECTURES[kind] = lambda: text_model(kind, block, **make() | settings)


add_text("bert", "encoder.layer.1")
add_text("roberta", "encoder.layer.1")
add_text("deberta-v2", "encoder.layer.1")
add_text("mpnet", "encoder.layer.1")
add_text("albert", "encoder.albert_layer_groups.0", embedding_size=4)
add_text("distilbert", "transformer.layer.1", dict, dim=8, hidden_dim=8, n_layers=2, n_heads=2)
add_text("convbert", "encoder.layer.1", embedding_size=8, conv_kernel_size=3)
add_text("fnet", "encoder.layer.1")
add_text("xlnet", "layer.1", dict, d_model=8, d_inner=8, n_layer=2, n_head=2, d_head=4)
add_text("gpt2", "h.1", dict, n_embd=8, n_layer=2, n_head=2)
add_text("llama", "layers.1")
add_text("opt", "decoder.layers.1", hidden_size=8, ffn_dim=8, word_embed_proj_dim=8)
add_text("bloom", "h.1", dict, hidden_size=8, n_layer=2, n_head=2)
add_text("mixtral", "layers.1", num_key_value_heads=1, num_local_experts=3)
add_text("mamba", "layers.1", dict, hidden_size=8, state_size=4, num_hidden_layers=2)


@architecture
def longformer():
    case = text_model("longformer", "encoder.layer.1", attention_window=4, **sizes())
    case.blocks["encoder.layer.1"] = lambda output, row: output[0, : len(row["input_ids"])]
    return case


BOTH_HALVES = {"d_model": 8, "encoder_layers": 2, "decoder_layers": 2, "encoder_ffn_dim": 8}
BOTH_HALVES |= {"decoder_ffn_dim": 8, "encoder_attention_heads": 2, "decoder_attention_heads": 2}


def translation(model, stack, pad):
    return Case(
        model,
        lambda: {"input_ids": words(5), "decoder_input_ids": words(5)},
        {f"encoder.{stack}.1": tokens, f"decoder.{stack}.1": tokens},
        {
            "input_ids": Padded(value=pad),
            "decoder_input_ids": Padded("decoder_attention_mask", pad),
        },
    )


@architecture
def t5():
    config = hf.T5Config(vocab_size=WORDS, d_model=8, d_kv=4, d_ff=8, num_layers=2, num_heads=2)
    return translation(hf.T5Model(config), "block", 0)


@architecture
def bart():
    return translation(hf.BartModel(hf.BartConfig(vocab_size=WORDS, **BOTH_HALVES)), "layers", 1)


@architecture
def whisper():
    ids = {"vocab_size": WORDS, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    config = hf.WhisperConfig(num_mel_bins=8, max_source_positions=8, **ids, **BOTH_HALVES)

    def own_frames(output, row):
        return output[0, : (row["input_features"].shape[1] + 1) // 2]

    return Case(
        hf.WhisperModel(config),
        lambda: {"input_features": torch.randn(8, between(3, 16)), "decoder_input_ids": words()},
        {"encoder.layers.1": own_frames, "decoder.layers.1": tokens},
        {
            "input_features": Padded(axis=1, width=16),
            "decoder_input_ids": Padded("decoder_attention_mask"),
        },
        sides=("right",),
    )


def waveforms(kind, mask, **settings):
    settings |= dict(conv_dim=(8, 8), conv_kernel=(6, 3), conv_stride=(3, 2), **sizes())
    settings |= {"num_conv_pos_embeddings": 4, "num_conv_pos_embedding_groups": 2}
    return Case(
        hf.AutoModel.from_config(hf.AutoConfig.for_model(kind, **settings)),
        lambda: {"input_values": torch.randn(between(20, 60))},
        {"encoder.layers.1": tokens},
        {"input_values": Padded(mask)},
        sides=("right", "left") if mask else ("right",),
    )


ARCHITECTURES["wav2vec2"] = partial(waveforms, "wav2vec2", None)
ARCHITECTURES["hubert"] = partial(waveforms, "hubert", "attention_mask", feat_extract_norm="layer")
ARCHITECTURES["wavlm"] = partial(waveforms, "wavlm", "attention_mask")


@architecture
def spectrogram_transformer():
    """It has no mask, and its patches are no sequence in time: all of them count."""
    patches = {"patch_size": 4, "frequency_stride": 4, "time_stride": 4}
    model = hf.ASTModel(hf.ASTConfig(num_mel_bins=8, max_length=16, **patches, **sizes()))
    padded = {"input_values": Padded(None, 0.5, width=16)}

    def row():
        return {"input_values": torch.randn(between(6, 14), 8)}

    return Case(model, row, {"layers.1": tokens}, padded, sides=("right",))


@architecture
def clip():
    config = hf.CLIPConfig(
        text_config=dict(vocab_size=WORDS, bos_token_id=1, eos_token_id=3, **sizes()),
        vision_config=dict(image_size=8, patch_size=4, **sizes()),
        projection_dim=4,
    )

    def row():
        ids = torch.cat([words(4), torch.tensor([3])])
        return {"input_ids": ids, "pixel_values": torch.randn(3, 8, 8)}

    blocks = {f"{tower}_model.encoder.layers.1": tokens for tower in ("text", "vision")}
    return Case(hf.CLIPModel(config), row, blocks, {"input_ids": Padded(value=3)})


def images(model, block, view, side=8, key="pixel_values"):
    return Case(
        model, lambda: {key: torch.randn(3, side, side)}, {block: view}, pools=("mean", "max")
    )


@architecture
def vit():
    config = hf.ViTConfig(image_size=8, patch_size=4, **sizes())
    return images(hf.ViTModel(config), "layers.1", tokens)


@architecture
def swin():
    config = hf.SwinConfig(
        image_size=8, patch_size=2, embed_dim=4, depths=[2, 1], num_heads=[1, 2], window_size=2
    )
    return images(hf.SwinModel(config), "encoder.layers.0.blocks.1", tokens)


@architecture
def resnet():
    config = hf.ResNetConfig(
        embedding_size=4, hidden_sizes=[4, 8], depths=[2, 1], layer_type="basic"
    )
    return images(hf.ResNetModel(config), "encoder.stages.0.layers.1", channels, 16)


@architecture
def timm_vit():
    model = timm.models.VisionTransformer(
        8, 4, embed_dim=4, depth=2, num_heads=2, class_token=False, global_pool="avg", num_classes=3
    )
    return images(model, "blocks.1", tokens, key="x")


@architecture
def timm_convnext():
    model = timm.models.ConvNeXt(depths=(2, 1, 1, 1), dims=(8, 4, 4, 4), num_classes=3)
    return images(model, "stages.0.blocks.1", channels, 32, "x")


@architecture
def timm_swin():
    model = timm.models.SwinTransformer(
        8, 2, embed_dim=4, depths=(2, 1), num_heads=(1, 2), window_size=2, num_classes=3
    )
    return images(model, "layers.0.blocks.1", tokens, key="x")


@architecture
def timm_mixer():
    model = timm.models.MlpMixer(3, 8, patch_size=4, num_blocks=2, embed_dim=4)
    return images(model, "blocks.1", tokens, key="x")


class Recurrent(nn.Module):
    def __init__(self, packs):
        super().__init__()
        self.words, self.packs = nn.Embedding(WORDS, 4, padding_idx=0), packs
        self.rnn = (nn.LSTM if packs else nn.GRU)(4, 2, bidirectional=True)

    def forward(self, ids):
        x = self.words(ids.T)
        return self.rnn(
            pack_padded_sequence(x, (ids > 0).sum(1), False, False) if self.packs else x
        )


def recurrent(packs):
    def states(output, row):
        return tokens(output.data, row)

    return Case(Recurrent(packs), lambda: {"ids": words(5)}, {"rnn": states}, {"ids": Padded(None)})


ARCHITECTURES["packed_lstm"] = partial(recurrent, True)
ARCHITECTURES["gru_that_reads_its_padding"] = partial(recurrent, False)


class Signals(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv1d(4, 4, 3, padding=1), nn.Conv1d(4, 4, 3, 2, 1)

    def forward(self, x, mask):
        return self.second(self.first(x * mask[:, None]).relu())


@architecture
def strided_convolutions():
    blocks, padded = {"first": channels, "second": channels}, {"x": Padded("mask", axis=1)}
    return Case(Signals(), lambda: {"x": torch.randn(4, between(2, 8))}, blocks, padded)


class WithClassToken(nn.Module):
    def __init__(self):
        super().__init__()
        self.token = nn.Parameter(torch.randn(1, 1, 4))
        layer = nn.TransformerEncoderLayer(4, 2, 8)
        self.encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)

    def forward(self, x, valid):
        x = torch.cat([self.token.expand(1, len(x), 4), x.transpose(0, 1)])
        return self.encoder(x, src_key_padding_mask=nn.functional.pad(valid == 0, (1, 0)))[0]


class Pair(nn.Module):
    """Two towers of one class, whose inputs have names that tell nothing."""

    def __init__(self):
        super().__init__()
        config = hf.BertConfig(vocab_size=WORDS, **sizes())
        self.one, self.two = hf.BertModel(config), hf.BertModel(config)

    def forward(self, premise, hypothesis, second_mask, first_mask):
        return self.one(premise, first_mask)[1] * self.two(hypothesis, second_mask)[1]


@architecture
def two_text_towers():
    return Case(
        Pair(),
        lambda: {"premise": words(4), "hypothesis": words(4)},
        {"one.encoder.layer.1": tokens, "two.encoder.layer.1": tokens},
        {"premise": Padded("first_mask"), "hypothesis": Padded("second_mask")},
    )


class Translator(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Transformer(4, 2, 2, 2, 8, batch_first=True)

    def forward(self, src, tgt, src_mask, tgt_mask):
        masks = {"src": src_mask, "memory": src_mask, "tgt": tgt_mask}
        return self.body(src, tgt, **{f"{k}_key_padding_mask": x == 0 for k, x in masks.items()})


@architecture
def torch_transformer():
    return Case(
        Translator(),
        lambda: {key: torch.randn(between(2, 4), 4) for key in ("src", "tgt")},
        {"body.decoder.layers.1": tokens},
        {"src": Padded("src_mask"), "tgt": Padded("tgt_mask")},
    )


@architecture
def time_first_with_a_class_token():
    blocks, padded = {"encoder.layers.1": tokens}, {"x": Padded("valid")}
    return Case(WithClassToken(), lambda: {"x": torch.randn(between(2, 4), 4)}, blocks, padded)
