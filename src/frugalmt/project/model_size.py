"""The size of the `frugal` recipe's model, from the preset, the time budget and the amount of text.

It does not depend on the machine that reads it, because a pipeline's steps run on several machines.
"""

import math
from typing import NamedTuple

from frugalmt.project.config import Config


class _Shape(NamedTuple):
    width: int
    feed_forward: int
    heads: int
    encoder_layers: int
    decoder_layers: int


class _Size(NamedTuple):
    shape: _Shape
    min_minutes: float = 0  # With less time, a smaller model learns more, because it sees more tokens.
    min_sentences: int = 0  # Of the language that has fewer.


SHAPE_KEYS = tuple(f"model.{name}" for name in _Shape._fields)

# By preset, in ascending order.
_SIZES = {
    "cpu": (
        _Size(_Shape(128, 384, 2, 2, 2)),
        _Size(_Shape(256, 512, 4, 2, 2), min_minutes=25),
        _Size(_Shape(384, 1024, 6, 4, 3), min_minutes=360, min_sentences=20_000),
    ),
    "gpu": (_Size(_Shape(384, 1024, 6, 4, 3)), _Size(_Shape(512, 2048, 8, 6, 4), 20, 500_000)),
}
# Without a time budget, the preset's step limit ends a round after about this long.
_DEFAULT_MINUTES = {"cpu": 25, "gpu": math.inf}


def get_size_bundle(config: Config, sentence_count: int) -> dict[str, int]:
    """Return the settings of the largest model that fits, or none where the preset has one size."""
    if config.recipe != "frugal" or config.base_model.name or config.preset not in _SIZES:
        return {}
    minutes = config.budget.minutes or _DEFAULT_MINUTES[config.preset]
    *_, size = (
        size for size in _SIZES[config.preset] if minutes >= size.min_minutes and sentence_count >= size.min_sentences
    )
    return dict(zip(SHAPE_KEYS, size.shape, strict=True))
