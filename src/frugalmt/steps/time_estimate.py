"""Estimating training time from a few timed steps of the real model on random tokens."""

import time
from dataclasses import replace
from timeit import repeat

import numpy as np
import torch

from frugalmt.backends.native.model import NativeModel
from frugalmt.hardware import get_device
from frugalmt.project.config import Config
from frugalmt.subwords.reserved_tokens import BPE_SPECIAL_TOKENS
from frugalmt.training import stages
from frugalmt.training.config import TrainingConfig
from frugalmt.training.loop import train_model
from frugalmt.training.session import TrainingProgress, TrainingSession

_TOKENS_PER_WORD = 1.7
_SENTENCE_TOKENS = 25
# The cost of a token in each stage, including validation, relative to a token of supervised translation.
_MLM_COST = 0.46
_UNMT_COST = 1.9
_FINE_TUNE_COST = 1.5
# The cost of embedding one token, in units of this machine's time for a million multiplications.
_FASTTEXT_COST = 0.15  # At width 256.
_PPMI_COST = 0.04


class _TimingSession(TrainingSession):
    def __init__(self) -> None:
        self.step_times: list[float] = []

    def report_progress(self, progress: TrainingProgress) -> None:
        self.step_times.append(time.perf_counter())


def estimate_minutes(config: Config, words_per_language: int, pair_word_count: int) -> dict[str, float]:
    """Return the minutes for `pretrain` and for `round`. `pair_word_count` counts the pairs' source side.

    If `unmt` has a probe, `pretrain_stopped` is the time of a `pretrain` that it stops.
    """
    seconds_per_token = _measure_seconds_per_token(config)
    token_count = round(words_per_language * _TOKENS_PER_WORD)
    pair_token_count = round(pair_word_count * _TOKENS_PER_WORD)

    def estimate_stage(stage: TrainingConfig, step_count: int, cost: float) -> float:
        return stage.limit_minutes(step_count * 2 * stage.batch_tokens * cost * seconds_per_token / 60)

    mlm, unmt, fine_tune = config.mlm, config.unmt, config.fine_tune
    initial_minutes = _estimate_embedding_seconds(config, token_count) / 60
    initial_minutes += estimate_stage(mlm, mlm.compute_step_count(token_count), _MLM_COST)
    unmt_steps = unmt.compute_step_count(token_count)
    unmt_minutes = estimate_stage(unmt, unmt_steps, _UNMT_COST)
    if fine_tune.minutes and unmt.minutes:
        fine_tune = replace(fine_tune, minutes=fine_tune.minutes + unmt.minutes - unmt_minutes)
    step_count = fine_tune.compute_mixed_step_count(pair_token_count, token_count)
    # The real pairs keep their epochs, and synthetic pairs add a batch to every step.
    pair_batches = fine_tune.compute_step_count(pair_token_count) / max(1, step_count)
    round_cost = _FINE_TUNE_COST * (pair_batches + fine_tune.uses_monolingual_text)
    minutes = {"pretrain": initial_minutes + unmt_minutes, "round": estimate_stage(fine_tune, step_count, round_cost)}
    if unmt.min_transfer and (probe_step := unmt.get_probe_step(unmt_steps)) < unmt_steps:
        minutes["pretrain_stopped"] = initial_minutes + estimate_stage(unmt, probe_step, _UNMT_COST)
    return minutes


def _estimate_embedding_seconds(config: Config, token_count: int) -> float:
    embeddings = config.embeddings
    if not embeddings.enabled:
        return 0.0
    cost = _PPMI_COST
    if embeddings.method == "fasttext":
        epochs = min(embeddings.tokens / max(1, token_count), embeddings.max_epochs)
        cost = _FASTTEXT_COST * epochs * (3 if embeddings.character_ngrams else 1) * config.model.width / 256
    return 2 * token_count * cost * _measure_million_multiplications()


def _measure_seconds_per_token(config: Config) -> float:
    rng = np.random.default_rng(0)
    vocabulary_size = config.subwords.vocabulary
    model = NativeModel(config.model, vocabulary_size, BPE_SPECIAL_TOKENS).to(get_device())
    # Log-uniform ids follow Zipf's law. A sampled softmax costs more with more distinct labels.
    sentences = np.exp(rng.uniform(0, np.log(vocabulary_size - 10), (1024, _SENTENCE_TOKENS))).astype(np.int32) + 10
    pairs = [(ids, ids) for ids in sentences]
    # A GPU's first steps compile kernels and capture graphs.
    max_batch_tokens, warmup_steps, timed_steps = (8192, 4, 20) if model.device.type == "cuda" else (1024, 1, 2)
    batch_tokens, step_count = min(config.fine_tune.batch_tokens, max_batch_tokens), warmup_steps + timed_steps
    trial = replace(config.fine_tune, min_steps=step_count, max_steps=step_count, look_ahead=warmup_steps)
    trial, session = replace(trial, batch_tokens=batch_tokens, minutes=0), _TimingSession()
    train_model(model, stages.build_fine_tuning_stage(model, pairs, trial, 0, None), session)
    return (session.step_times[-1] - session.step_times[warmup_steps - 1]) / (timed_steps * 2 * batch_tokens)


def _measure_million_multiplications() -> float:
    matrix = torch.rand(500, 500)
    return min(repeat(lambda: matrix @ matrix, number=1, repeat=5)) / 125
