"""Presets: the paper's for GPUs, a small model for a CPU, and a toy for tests.

Stored models resume only with equal settings, so a preset's options must not change.
"""

from dataclasses import dataclass

from marian_runner.options import Options


@dataclass(frozen=True)
class Preset:
    vocabulary_size: int
    training: Options
    decoding: Options
    needs_gpu: bool = False


_CPU: Options = {
    "type": "transformer",
    "transformer-ffn-activation": "relu",
    "tied-embeddings-all": True,
    "dec-depth": 1,
    "max-length": 60,
    "optimizer-params": [0.9, 0.98, 1e-9],
    "clip-norm": 0,
    "cost-type": "ce-mean-words",
    "exponential-smoothing": 1e-4,
    "shuffle-in-ram": True,
    "data-threads": 1,
    "sentencepiece-options": "--character_coverage=1.0",
    # A tie counts as a stall, so a small model whose BLEU is still 0 would stop at once.
    "early-stopping": 0,
    "valid-metrics": ["bleu", "ce-mean-words"],
    "beam-size": 1,
    "max-length-factor": 2,
}
_GREEDY: Options = {"beam-size": 1, "max-length-factor": 2, "mini-batch": 64, "workspace": 128}

PRESETS = {
    "paper": Preset(
        vocabulary_size=32000,
        training={
            "task": "transformer-base",
            "workspace": 9000,
            "mini-batch-fit": True,
            "optimizer-delay": 4,
            "early-stopping": 10,
            "valid-metrics": ["bleu", "ce-mean-words"],
            "valid-freq": 5000,
            "save-freq": 5000,
            "disp-freq": 500,
        },
        decoding={"beam-size": 8, "normalize": 1, "mini-batch": 32, "workspace": 4000},
        needs_gpu=True,
    ),
    "small": Preset(
        vocabulary_size=4000,
        training={
            **_CPU,
            "dim-emb": 128,
            "transformer-dim-ffn": 256,
            "transformer-heads": 4,
            "enc-depth": 2,
            "transformer-depth-scaling": True,
            "output-omit-bias": True,  # its gradient takes a sixth of the time on a CPU
            "mini-batch-words": 300,
            "maxi-batch": 1000,
            "workspace": 256,
            "learn-rate": 0.002,
            "lr-warmup": 400,
            "lr-decay-inv-sqrt": [2000],
            "label-smoothing": 0.1,
            "sync-sgd": True,
            "after": "7000u",
            "valid-freq": 1000,
            "save-freq": 1000,
            "disp-freq": 250,
        },
        decoding=_GREEDY,
    ),
    "toy": Preset(
        vocabulary_size=200,
        training={
            **_CPU,
            "dim-emb": 32,
            "transformer-dim-ffn": 64,
            "transformer-heads": 2,
            "enc-depth": 1,
            "mini-batch": 32,
            "workspace": 64,
            "learn-rate": 0.01,
            "lr-warmup": 50,
            "lr-decay-inv-sqrt": [100],
            "after": "1000u",
            "valid-freq": 250,
            "save-freq": 250,
            "disp-freq": 50,
        },
        decoding=_GREEDY,
    ),
}
