"""Small random models, saved as pretrained ones are, and data from which they can read labels."""

import json
import warnings
import wave

import numpy as np
import timm
import torch
import transformers as hf
from PIL import Image
from safetensors.torch import save_model
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

TOPICS = {"fruit": ["apple", "pear", "plum"], "pet": ["cat", "dog"], "tool": ["saw", "drill"]}
FILLERS = ["the", "a", "my", "old", "new", "is", "here", "NA", "null"]
WIDTH, LONGEST = 32, 24
BLOCKS = {
    "hidden_size": WIDTH,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": WIDTH,
}


def tokenizer():
    """A plural is two tokens."""
    words = [word.lower() for group in (FILLERS, *TOPICS.values()) for word in group]
    vocabulary = {word: k for k, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "##s", *words])}
    inner = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    inner.normalizer, inner.pre_tokenizer = (
        normalizers.BertNormalizer(),
        pre_tokenizers.Whitespace(),
    )
    inner.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 2)])
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=inner, unk_token="[UNK]", pad_token="[PAD]", model_max_length=LONGEST
    )


def _pictures():
    return hf.ViTImageProcessor(size={"height": 32, "width": 32})


def _whisper():
    sizes = {"layers": 3, "attention_heads": 2, "ffn_dim": WIDTH}
    both = {f"{part}_{key}": x for part in ("encoder", "decoder") for key, x in sizes.items()}
    ids = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "decoder_start")}
    return hf.WhisperConfig(vocab_size=32, d_model=WIDTH, **both, **ids)


_PATCHES = {"image_size": 32, "patch_size": 8, **BLOCKS}
_CONVOLUTIONS = {"conv_dim": [16, 16], "conv_stride": [5, 8], "conv_kernel": [10, 8]}
_TRANSFORMERS = {
    "bert": lambda: (hf.BertConfig(vocab_size=32, **BLOCKS), tokenizer()),
    "gpt": lambda: (hf.GPT2Config(vocab_size=32, n_embd=WIDTH, n_layer=3, n_head=2), tokenizer()),
    "t5": lambda: (
        hf.T5Config(vocab_size=32, d_model=WIDTH, d_kv=8, d_ff=WIDTH, num_layers=3, num_heads=2),
        tokenizer(),
    ),
    "vit": lambda: (hf.ViTConfig(**_PATCHES), _pictures()),
    "clip": lambda: (hf.CLIPConfig(text_config=BLOCKS, vision_config=_PATCHES), _pictures()),
    "resnet": lambda: (
        hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[2, 2], layer_type="basic"),
        _pictures(),
    ),
    "whisper": lambda: (_whisper(), hf.WhisperFeatureExtractor()),
    "wav2vec": lambda: (
        hf.Wav2Vec2Config(**BLOCKS, **_CONVOLUTIONS, num_conv_pos_embeddings=4),
        hf.Wav2Vec2FeatureExtractor(),
    ),
}
_TIMM = {
    "timm-resnet": ("resnet18", {"channels": [8, 8, 16, 16]}),
    "timm-vit": ("vit_tiny_patch16_224", {"img_size": 32, "embed_dim": 24, "depth": 3}),
}


class _HiddenStates(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, ids, mask):
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state


def save(name, folder):
    """Returns the name to probe. "onnx" has the weights of "bert"."""
    torch.manual_seed(0)
    folder.mkdir(parents=True)
    if name in _TIMM:
        architecture, arguments = _TIMM[name]
        model = timm.create_model(architecture, num_classes=0, **arguments)
        processing = {**model.pretrained_cfg, "input_size": [3, 32, 32], "num_classes": 0}
        config = {"architecture": architecture, "model_args": arguments}
        (folder / "config.json").write_text(json.dumps({**config, "pretrained_cfg": processing}))
        save_model(model, str(folder / "model.safetensors"))
        return folder
    config, processor = _TRANSFORMERS["bert" if name == "onnx" else name]()
    model = hf.AutoModel.from_config(config).eval()
    processor.save_pretrained(folder)
    if name != "onnx":
        model.save_pretrained(folder)
        return folder
    config.save_pretrained(folder)
    names, ones = ["input_ids", "attention_mask"], torch.ones(2, 5, dtype=torch.int64)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _HiddenStates(model).eval(),
            (ones, ones.clone()),
            folder / "model.onnx",
            input_names=names,
            dynamic_axes={name: {0: "rows", 1: "tokens"} for name in names},
            dynamo=False,
        )
    return folder / "model.onnx"


def texts(rng, count):
    """Columns. A text's topic is that of its one noun, which is never its first or last word."""
    labels = rng.choice(list(TOPICS), count).tolist()

    def fillers():
        return rng.choice(FILLERS, rng.integers(1, 4)).tolist()

    nouns = [rng.choice(TOPICS[label]) + rng.choice(["", "s"]) for label in labels]
    return {"text": [" ".join([*fillers(), noun, *fillers()]) for noun in nouns], "label": labels}


def tag(word):
    return next((name for name, nouns in TOPICS.items() if word.rstrip("s") in nouns), "other")


def pictures(rng, folder, count):
    """Paths and labels; a subfolder for each colour."""
    labels = [("red", "green", "blue")[k % 3] for k in range(count)]
    paths = [folder / label / f"{k}.png" for k, label in enumerate(labels)]
    for k, path in enumerate(paths):
        pixels = rng.integers(0, 150, (20 + k % 5, 24, 3), np.uint8)
        pixels[..., k % 3] += 100
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
    return paths, labels


def sounds(rng, folder, count):
    """Likewise, tones at 8 kHz of several lengths."""
    labels = [("low", "high")[k % 2] for k in range(count)]
    paths = [folder / label / f"{k}.wav" for k, label in enumerate(labels)]
    for k, path in enumerate(paths):
        seconds = np.arange(rng.integers(900, 2400)) / 8000
        tone = np.sin(2 * np.pi * (300, 2500)[k % 2] * rng.uniform(0.95, 1.05) * seconds)
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes((9000 * tone + rng.normal(0, 300, len(tone))).astype("<i2").tobytes())
    return paths, labels
