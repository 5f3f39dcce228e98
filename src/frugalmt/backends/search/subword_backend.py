"""A `TranslationBackend` for any encoder-decoder model over subwords."""

__lazy_modules__ = ["ctranslate2", "frugalmt.hardware"]

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Protocol

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from frugalmt.backends.base import Hypothesis, ScoredToken, TranslationRequest
from frugalmt.backends.config import DecodingConfig
from frugalmt.backends.metadata import CTRANSLATE2_DIRECTORY, WEIGHTS_FILE, ModelMetadata
from frugalmt.backends.search.segmentation import round_up_length, split_long_sequence
from frugalmt.hardware import get_device
from frugalmt.subwords.vocabulary import TokenIds
from frugalmt.text.pairs import SIDES, Side, get_other_side
from frugalmt.text.scripts import detect_main_script


class BeamSearch(Protocol):
    """`start_id` is a forced first token, which follows the model's own decoder start token if it has one."""

    def search_groups(
        self,
        groups: Mapping[int, Sequence[TokenIds]],
        start_id: int | None,
        suppressed_ids: Sequence[int],
        config: DecodingConfig,
        hypothesis_count: int,
    ) -> Iterator[list[list[int]]]:
        """Yield the n-best list of each sentence of `groups`, which is keyed by maximum hypothesis length."""

    def score_pairs(
        self, sources: Sequence[TokenIds], targets: Sequence[TokenIds], start_id: int | None
    ) -> list[list[float]]:
        """Return the log-probability of each token of each of `targets`, then that of the end-of-sentence token."""


@dataclass(frozen=True)
class TokenScheme:
    tokenizers: Mapping[Side, Tokenizer]
    spellings: Sequence[str]  # Of each token, with a space before one that starts a word.
    source_prefixes: Mapping[Side, Sequence[int]]  # By output side, like `start_ids`.
    start_ids: Mapping[Side, int | None]
    suppressed_ids: Sequence[int]
    max_length_ratio: int  # Of a hypothesis to its source.


class SubwordBackend(ABC):
    def __init__(
        self, metadata: ModelMetadata, config: DecodingConfig, scheme: TokenScheme, search: BeamSearch
    ) -> None:
        self._metadata, self._config, self._scheme, self._search = metadata, config, scheme, search
        self._foreign_ids = {side: set(metadata.get_foreign_tokens(side, config)) for side in SIDES}

    @abstractmethod
    def decode_ids(self, sentences: Iterable[Sequence[int] | TokenIds]) -> list[str]:
        """Return the text of `sentences`, without special tokens."""

    def translate_batch(self, segments: Sequence[str], request: TranslationRequest) -> list[list[Hypothesis]]:
        pieces = [
            split_long_sequence(ids, self._scheme.spellings, self._metadata.max_tokens)
            for ids in self._encode_texts(segments, get_other_side(request.into))
        ]
        outputs = iter(self._search_pieces([piece for segment in pieces for piece in segment], request))
        return [
            [
                self._build_hypothesis(ranked, request.into)
                for ranked in zip(*islice(outputs, len(segment)), strict=False)
            ]
            or [Hypothesis("")]
            for segment in pieces
        ]

    def score_batch(self, sources: Sequence[str], translations: Sequence[str], into: Side) -> list[list[ScoredToken]]:
        limit = self._metadata.max_tokens
        encodings = self._scheme.tokenizers[into].encode_batch(list(translations), add_special_tokens=False)
        scores = self._search.score_pairs(
            [self._add_prefix(ids[:limit], into) for ids in self._encode_texts(sources, get_other_side(into))],
            [np.array(encoding.ids[:limit], dtype=np.int32) for encoding in encodings],
            self._scheme.start_ids[into],
        )
        # Where the decoder has a start token of its own, the forced token is scored too, and is dropped here.
        ends = (
            [*(end for _, end in item.offsets[:limit]), len(text)]
            for text, item in zip(translations, encodings, strict=True)
        )
        return [list(map(ScoredToken, row, values[-len(row) :])) for row, values in zip(ends, scores, strict=True)]

    def split_segment(self, segment: str) -> list[str]:
        side = get_other_side(self._metadata.directions[0])
        (ids,) = self._encode_texts([segment], side)
        if len(ids) <= self._metadata.input_tokens:
            return [segment]
        # The text is cut at token offsets, because decoding would drop characters that are not in the vocabulary.
        offsets = self._scheme.tokenizers[side].encode(segment, add_special_tokens=False).offsets
        pieces = split_long_sequence(ids, self._scheme.spellings, self._metadata.input_tokens)
        ends = [offsets[token_count - 1][1] for token_count in accumulate(map(len, pieces[:-1]))]
        return [text for start, end in pairwise([0, *ends, len(segment)]) if (text := segment[start:end].strip(" "))]

    def get_foreign_script(self, into: Side) -> str | None:
        return detect_main_script(self._scheme.spellings[token] for token in self._foreign_ids[into])

    def _encode_texts(self, texts: Sequence[str], side: Side) -> list[TokenIds]:
        encodings = self._scheme.tokenizers[side].encode_batch_fast(list(texts), add_special_tokens=False)
        return [np.array(encoding.ids, dtype=np.int32) for encoding in encodings]

    def _add_prefix(self, ids: TokenIds, into: Side) -> TokenIds:
        prefix = self._scheme.source_prefixes[into]
        return np.concatenate([prefix, ids], dtype=np.int32) if prefix else ids

    def _search_pieces(self, pieces: Sequence[TokenIds], request: TranslationRequest) -> list[list[list[int]]]:
        # The length limit depends on the sentence alone, so a translation does not depend on its batch.
        groups: dict[int, list[int]] = defaultdict(list)
        for index, ids in enumerate(pieces):
            length_bucket = round_up_length(len(self._scheme.source_prefixes[request.into]) + len(ids))
            max_length = self._scheme.max_length_ratio * length_bucket + 8
            groups[min(self._metadata.max_tokens, max_length)].append(index)
        no_repeat = 0 if request.allow_repeats else self._config.no_repeat
        results = self._search.search_groups(
            {
                max_length: [self._add_prefix(pieces[index], request.into) for index in indices]
                for max_length, indices in groups.items()
            },
            self._scheme.start_ids[request.into],
            [*self._scheme.suppressed_ids, *(() if request.allow_foreign_script else self._foreign_ids[request.into])],
            replace(self._config, beam=request.beam_size, no_repeat=no_repeat),
            request.hypothesis_count,
        )
        by_index = dict(zip((index for indices in groups.values() for index in indices), results, strict=True))
        return [by_index[index] for index in range(len(pieces))]

    def _build_hypothesis(self, outputs: Sequence[list[int]], into: Side) -> Hypothesis:
        has_foreign_tokens = not all(map(self._foreign_ids[into].isdisjoint, outputs))
        return Hypothesis(" ".join(self.decode_ids(outputs)), has_foreign_tokens)


def find_ctranslate2_directory(directory: Path) -> Path | None:
    """Return None if torch should search. A project's model has the weights of both, and an export those of one."""
    has_full_weights = (directory / WEIGHTS_FILE).exists()
    int8_directory = directory / CTRANSLATE2_DIRECTORY if has_full_weights else directory
    return int8_directory if int8_directory.exists() and not (has_full_weights and _has_gpu()) else None


def _has_gpu() -> bool:
    # CTranslate2 is asked first, so that a machine without a GPU does not spend seconds importing torch.
    return ctranslate2.get_cuda_device_count() > 0 and get_device().type != "cpu"
