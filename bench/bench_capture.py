"""What capturing every block costs over the bare forward pass, and whether batches change it.

    python bench/bench_capture.py [MODEL...] [--rows N] [--clips N] [--runs N] [--threads N]

Pretrained models run in batches of 32. Those for text and images get random inputs. Those for
speech get the spoken digits of LAYERWISE_DATA, and are also captured one clip at a time, to compare
the scores. With one thread the times are CPU times. It needs
the Python that TORCH_PYTHON names.
"""

from __future__ import annotations

import argparse
import copy
import io
import os
import sys
import tarfile
import time
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from timing import DATA, ROOT

if not find_spec("torch"):
    python = os.environ.pop("TORCH_PYTHON", "")
    if not os.path.exists(python):
        print("capture: skipped, as TORCH_PYTHON names no Python with PyTorch")
        sys.exit()
    os.execv(python, [python, *sys.argv])

sys.path.append(str(ROOT / "python"))
lw, torch, timm, hf = map(import_module, ["layerwise", "torch", "timm", "transformers"])

BATCH = 32
TEXT = ["distilbert/distilbert-base-uncased", "distilbert/distilgpt2"]
IMAGES = ["timm/resnet18.a1_in1k", "facebook/dinov2-small"]
SPEECH = ["openai/whisper-tiny", "facebook/wav2vec2-base-960h"]
Batch = dict[str, Any]


def text_batch() -> Batch:
    lengths = torch.randint(4, 33, (BATCH, 1))
    mask = (torch.arange(int(lengths.max())) < lengths).long()
    return {"input_ids": torch.randint(1000, 20000, mask.shape) * mask, "attention_mask": mask}


def spoken_digits(count: int) -> tuple[list[Any], list[int]]:
    """The first takes of every speaker and digit, at 16 kHz."""
    assert DATA is not None
    read, resample = (
        import_module("scipy.io.wavfile").read,
        import_module("scipy.signal").resample_poly,
    )
    with tarfile.open(DATA / "data" / "fsdd.tar.gz") as archive:
        files = {m.name: f.read() for m in archive if (f := archive.extractfile(m))}
    names = [name for name in files if name.endswith(".wav")]
    names = sorted(names, key=lambda name: (int(name[:-4].split("_")[-1]), name))[:count]
    clips = [resample(read(io.BytesIO(files[name]))[1] / 32768, 2, 1) for name in names]
    return clips, [int(os.path.basename(name)[0]) for name in names]


def speech_batches(name: str, clips: Sequence[Any], size: int) -> list[Batch]:
    extractor = hf.AutoFeatureExtractor.from_pretrained(name)
    settings = {"sampling_rate": 16000, "return_tensors": "pt", "return_attention_mask": True}
    settings["padding"] = "max_length" if "whisper" in name else "longest"
    return [dict(extractor(clips[i : i + size], **settings)) for i in range(0, len(clips), size)]


def compare_times(name: str, model: Any, batches: list[Batch], runs: int) -> dict[str, Any]:
    """Prints the run with the median ratio, and returns the layers. Each batch's bare pass comes
    just before its capture, so that both meet the same load."""
    clock = time.process_time if torch.get_num_threads() == 1 else time.perf_counter

    def after_bare_passes(seconds: list[float]) -> Iterator[Batch]:
        for batch in batches:
            start = clock()
            bare(**batch)
            seconds.append(clock() - start)
            yield batch

    bare = torch.no_grad()(copy.deepcopy(model))  # without the hooks
    for warmed in (bare, torch.no_grad()(model)):
        warmed(**{key: value[:1] for key, value in batches[0].items()})
    times = []
    for _ in range(runs):
        seconds: list[float] = []
        start = clock()
        layers: dict[str, Any] = lw.capture(model, after_bare_passes(seconds), progress=False)[0]
        times.append((sum(seconds), clock() - start - sum(seconds)))
    theirs, ours = sorted(times, key=lambda pair: pair[1] / pair[0])[runs // 2]
    print(
        f"{name:<36} {len(layers):3} layers  bare {theirs:6.2f} s  captured {ours:6.2f} s  "
        f"{ours / theirs - 1:+.1%}",
        flush=True,
    )
    return layers


def compare_batch_sizes(name: str, model: Any, count: int, runs: int) -> None:
    clips, digits = spoken_digits(count)
    batched = compare_times(name, model, speech_batches(name, clips, BATCH), runs)
    single, _ = lw.capture(model, speech_batches(name, clips, 1), progress=False)
    gap = max(np.abs(batched[k] - single[k]).max() / np.abs(single[k]).max() for k in single)
    results = [lw.analyze(x, digits, score_only=True, progress=False) for x in (batched, single)]
    for size, result in zip((BATCH, 1), results):
        print(f"  batches of {size:2}: best {result.best}, score {result[result.best].score:.3f}")
    apart = max(abs(first.score - second.score) for first, second in zip(*results))
    print(f"  over all layers, scores differ by {apart:.4f} and values by {gap:.0e} of the largest")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="parts of their names")
    for flag, default in (("--rows", 512), ("--clips", 300), ("--runs", 3), ("--threads", 1)):
        parser.add_argument(flag, type=int, default=default)
    asked = parser.parse_args()
    torch.set_num_threads(asked.threads)
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    for name in [*TEXT, *IMAGES, *(SPEECH if DATA else [])]:
        if not any(part in name for part in asked.models or [""]):
            continue
        torch.manual_seed(0)
        if is_timm := name.startswith("timm/"):
            model = timm.create_model(f"hf_hub:{name}", pretrained=True).eval()
        else:
            model = hf.AutoModel.from_pretrained(name)
        if name in SPEECH:
            encoder = model.encoder if "whisper" in name else model
            compare_batch_sizes(name, encoder, asked.clips, asked.runs)
            continue
        key, starts = "x" if is_timm else "pixel_values", range(0, asked.rows, BATCH)
        batches = [
            text_batch() if name in TEXT else {key: torch.randn(BATCH, 3, 224, 224)} for _ in starts
        ]
        compare_times(name, model, batches, asked.runs)


if __name__ == "__main__":
    main()
