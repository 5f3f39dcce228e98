"""The `frugal` recipe's training data: purchased, lexicon-made, back-translated and denoising pairs, in one batch.

The pairs of a chunk of steps are made together, on the model's device.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from frugalmt.subwords.ragged import RaggedArray
from frugalmt.subwords.token_features import TokenFeatures
from frugalmt.subwords.token_matrix import (
    NO_TOKEN,
    build_token_matrix,
    compact_rows,
    count_tokens,
    list_sentences,
    sample_token_mask,
    stack_matrices,
)
from frugalmt.text.pairs import SIDES, Side, get_other_side
from frugalmt.training.batch import Batch
from frugalmt.training.code_switching import switch_words
from frugalmt.training.config import FineTuneConfig
from frugalmt.training.corpus_statistics import Corpora, get_language_tokens
from frugalmt.training.domain_selection import select_in_domain
from frugalmt.training.model import LexicalGuidance, TrainableModel, uses_static_shapes
from frugalmt.training.noise import Noise, apply_noise
from frugalmt.training.objectives.base import Chunk
from frugalmt.training.regularization import compute_noise_scale, compute_regularization
from frugalmt.training.sampling import sample_evenly
from frugalmt.training.stages import EncodedPairs
from frugalmt.training.synthetic_data import Lexicon

_MAX_DOMAIN_EXAMPLES = 20_000
_OUT_OF_DOMAIN_RATE = 0.3  # In a long run.
# The in-domain text has at least a quarter of the stage's tokens, up to this many.
_MIN_IN_DOMAIN_TOKENS = 800_000
# A long run gives the purchased pairs this multiple of the square root of one epoch's share of the tokens.
_PAIR_SHARE_SCALE = 1.4
_MAX_PAIR_SHARE = 0.5
# As fractions of the stage: back-translation rises to its full share, and a long run's guidance falls to zero.
_BACK_TRANSLATION_RAMP = (0.1, 0.3)
_GUIDANCE_END = 0.7
_SOURCE_NOISE_RATE = 0.05
_DENOISING_NOISE = Noise(drop_rate=0.1, mask_rate=0.25, shuffle_distance=4)


@dataclass(frozen=True)
class MixtureData:
    pairs: EncodedPairs
    corpora: Corpora
    lexicon: Lexicon
    lexicon_score: float | None  # Dev chrF++.
    features: TokenFeatures
    max_length: int  # Longer monolingual sentences are skipped, and longer sources are truncated.


class PairShares(NamedTuple):
    purchased: float
    lexicon: float
    back_translated: float
    denoising: float


class PairMixture:
    """Builds the batches that translate into `side`."""

    def __init__(self, model: TrainableModel, data: MixtureData, side: Side, config: FineTuneConfig, step_count: int):
        self._model, self._data, self._side, self._config = model, data, side, config
        self._corpus, side_index = data.corpora[side], SIDES.index(side)
        self._sources, self._targets = (
            RaggedArray.from_rows([pair[index] for pair in data.pairs]) for index in (1 - side_index, side_index)
        )
        examples = [pair[side_index] for pair in sample_evenly(data.pairs, _MAX_DOMAIN_EXAMPLES)]
        min_tokens = min(_MIN_IN_DOMAIN_TOKENS, step_count * config.batch_tokens // 4)
        self._in_domain_indices = select_in_domain(examples, self._corpus, min_tokens).indices
        self._token_counts = torch.from_numpy(self._corpus.counts).to(model.device)
        self._own_tokens = get_language_tokens(data.corpora, side).to(model.device)
        self._source_tokens = get_language_tokens(data.corpora, get_other_side(side))
        # An example's size is that of its longer side, with EOS.
        self._pair_size = float(np.maximum(self._sources.lengths, self._targets.lengths).mean()) + 1
        self._length_ratio = (self._pair_size - 1) / float(self._targets.lengths.mean())
        # `batch_tokens` counts the monolingual targets. The minimum epochs of the purchased pairs are in addition.
        pair_tokens = config.epochs * self._pair_size * len(self._targets) / max(1, step_count)
        self.step_tokens = self._length_ratio * config.batch_tokens + min(pair_tokens, config.batch_tokens)

    def compute_shares(self, chunk: Chunk) -> PairShares:
        """Return each kind's share of the tokens."""
        config, lexicon_score = self._config, self._data.lexicon_score
        epoch_share = self._pair_size * len(self._targets) / (chunk.step_count * self.step_tokens)
        noise_scale = compute_noise_scale(config, chunk.step_count)
        long_run_share = noise_scale * _PAIR_SHARE_SCALE * math.sqrt(epoch_share)
        purchased = min(_MAX_PAIR_SHARE, max(config.epochs * epoch_share, long_run_share))
        has_lead = (
            chunk.best_score is not None
            and lexicon_score is not None
            and chunk.best_score > lexicon_score + config.back_translation_lead
        )
        ramp = float(np.interp(chunk.progress, _BACK_TRANSLATION_RAMP, (0, 1)))
        back_translated = (1 - purchased) * config.back_translation * ramp * has_lead
        denoising = (1 - purchased - back_translated) * config.denoising * noise_scale
        return PairShares(purchased, 1 - purchased - back_translated - denoising, back_translated, denoising)

    def build_batches(self, chunk: Chunk) -> list[Batch]:
        config, data = self._config, self._data
        regularization = compute_regularization(config, chunk.step_count, data.corpora)
        token_count = len(chunk.steps) * self.step_tokens / chunk.world_size
        noise_scale = compute_noise_scale(config, chunk.step_count)
        samplers = (
            self._sample_purchased,
            self._sample_lexicon_made,
            self._sample_back_translated,
            self._sample_copies,
        )
        source_noise = Noise(_SOURCE_NOISE_RATE * noise_scale, _SOURCE_NOISE_RATE * noise_scale)
        # The phrase sampler drops tokens itself.
        noises = (source_noise, source_noise._replace(drop_rate=0), source_noise, _DENOISING_NOISE)
        # With a tag, a short run drops words of untagged sources, which it knows only from the few purchased pairs.
        tag_rates = (0, noise_scale, noise_scale, 0)
        source_parts, target_parts = [], []
        for sample_pairs, share, noise, tag_rate in zip(
            samplers, self.compute_shares(chunk), noises, tag_rates, strict=True
        ):
            if not share:
                continue
            sources, targets = sample_pairs(share * token_count, chunk)
            noise = noise._replace(split_rate=regularization.split_rate)
            sources = apply_noise(sources, noise, data.features, self._model.special_tokens.mask)
            tagged = F.pad(sources, (1, 0), value=self._model.special_tokens.synthetic_tag)
            tagged[: round((1 - tag_rate) * len(tagged)), 0] = NO_TOKEN
            source_parts.append(compact_rows(tagged)[:, : data.max_length])
            target_parts.append(targets)
        sources, targets = stack_matrices(source_parts), stack_matrices(target_parts)
        return self._split_batches(sources, targets, chunk, token_count, regularization.decoder_mask_rate)

    def _sample_purchased(self, token_count: float, chunk: Chunk) -> tuple[Tensor, Tensor]:
        indices = torch.randint(len(self._targets), [math.ceil(token_count / self._pair_size)]).numpy()
        sources, targets = (
            build_token_matrix(rows.take(indices), self._model.device) for rows in (self._sources, self._targets)
        )
        return self._switch_words(sources, targets), targets

    def _sample_lexicon_made(self, token_count: float, chunk: Chunk) -> tuple[Tensor, Tensor]:
        """A language model cannot predict the tokens that are replaced at random, so the source must be attended to."""
        targets = self._sample_sentences(token_count, chunk)
        replacements = self._own_tokens[torch.randint_like(targets, len(self._own_tokens))]
        targets = torch.where(sample_token_mask(targets, self._config.surprise), replacements, targets)
        return self._switch_words(self._data.lexicon.samplers[self._side].sample_matrix(targets), targets), targets

    def _sample_back_translated(self, token_count: float, chunk: Chunk) -> tuple[Tensor, Tensor]:
        targets = self._sample_sentences(token_count, chunk)
        weight = self._config.guidance * (
            1 - compute_noise_scale(self._config, chunk.step_count) * min(1, chunk.progress / _GUIDANCE_END)
        )
        guidance = LexicalGuidance(self._data.lexicon.tables[self._side].compute_expected_counts, weight)
        translations = self._model.decode_greedily(
            list_sentences(targets), get_other_side(self._side), self._source_tokens, guidance if weight else None
        )
        return self._switch_words(build_token_matrix(translations, targets.device), targets), targets

    def _sample_copies(self, token_count: float, chunk: Chunk) -> tuple[Tensor, Tensor]:
        targets = self._sample_sentences(token_count, chunk)
        return targets, targets

    def _sample_sentences(self, token_count: float, chunk: Chunk) -> Tensor:
        """Return monolingual sentences that make pairs of about `token_count` tokens."""
        out_of_domain_rate = _OUT_OF_DOMAIN_RATE * compute_noise_scale(self._config, chunk.step_count)
        parts, remaining_count = [], token_count
        while remaining_count > 0:
            size = [math.ceil(remaining_count / self._pair_size) + 8]
            in_domain = self._in_domain_indices[torch.randint(len(self._in_domain_indices), size).numpy()]
            is_in_domain = torch.rand(size).numpy() >= out_of_domain_rate
            rows = self._corpus.take(np.where(is_in_domain, in_domain, torch.randint(len(self._corpus), size).numpy()))
            rows = rows.take(np.flatnonzero(rows.lengths <= self._data.max_length))
            sizes = self._length_ratio * rows.lengths + 2
            parts.append(rows.take(np.flatnonzero(np.cumsum(sizes) - sizes < remaining_count)))
            remaining_count -= sizes.sum()
        return build_token_matrix(RaggedArray.stack(parts), self._model.device)

    def _switch_words(self, sources: Tensor, targets: Tensor) -> Tensor:
        """Switch the first rows, which are as random as any."""
        row_count = int(self._config.code_switching * len(sources) + torch.rand(()))
        if not row_count:
            return sources
        table, features = self._data.lexicon.tables[self._side], self._data.features
        switched = switch_words(sources[:row_count], targets[:row_count], table, self._token_counts, features)
        return stack_matrices([switched, sources[row_count:]])

    def _split_batches(
        self, sources: Tensor, targets: Tensor, chunk: Chunk, token_count: float, decoder_mask_rate: float
    ) -> list[Batch]:
        """Return a batch for each step. Examples beyond `token_count` tokens are dropped, to fit a static shape."""
        special_tokens, batch_count = self._model.special_tokens, len(chunk.steps)
        source_lengths, target_lengths = (count_tokens(rows).cpu() + 1 for rows in (sources, targets))
        sizes, order = torch.maximum(source_lengths, target_lengths), torch.randperm(len(sources))
        order = order[sizes[order].cumsum(0) - sizes[order] < token_count]
        if not uses_static_shapes(self._model):
            order = order[sizes[order].argsort(stable=True)]
        inputs = targets.masked_fill(sample_token_mask(targets, decoder_mask_rate), special_tokens.mask)
        inputs = F.pad(inputs, (1, 0), value=special_tokens.decoder_start[self._side])
        inputs, labels, sources = (
            rows.masked_fill(rows == NO_TOKEN, special_tokens.pad).cpu()
            for rows in (inputs, self._append_eos(targets), self._append_eos(sources))
        )
        ends = sizes[order].cumsum(0).numpy()
        bounds = np.searchsorted(ends, np.linspace(0, ends[-1], batch_count + 1), side="right")
        batches = []
        for index in torch.randperm(batch_count).tolist():
            # An example longer than a batch would leave a batch empty, so that batch repeats the example.
            rows = order[bounds[index] : max(bounds[index + 1], bounds[index] + 1)]
            length, source = target_lengths[rows].max(), sources[rows, : source_lengths[rows].max()]
            batches.append(Batch(inputs[rows, :length], labels[rows, :length], special_tokens.pad, source, causal=True))
        return batches

    def _append_eos(self, matrix: Tensor) -> Tensor:
        padded = F.pad(matrix, (0, 1), value=NO_TOKEN)
        return padded.scatter(1, count_tokens(matrix)[:, None], self._model.special_tokens.eos)
