"""The validators that select a stage's best weights and drive early stopping."""

import logging
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

import numpy as np

from frugalmt.evaluation.scores import Scorer
from frugalmt.lexicon.phrase_sampler import PhraseTableSampler
from frugalmt.subwords.length_groups import group_by_length
from frugalmt.subwords.vocabulary import TokenIds, Vocabulary
from frugalmt.text.pairs import SIDES, Pair, Side, get_other_side
from frugalmt.training.corpus_statistics import Corpora, get_language_tokens
from frugalmt.training.loop import ValidationResult, Validator
from frugalmt.training.model import TrainableModel
from frugalmt.training.objectives.masked_lm import build_masked_batch

log = logging.getLogger(__name__)

# Sentences by language. Translations are keyed by the language of their source.
SentencesBySide = Mapping[Side, Sequence[TokenIds]]

_MAX_COPY_RATE = 0.8
_MIN_DISTINCT_OUTPUT_RATIO = 0.25


def build_masked_lm_validator(model: TrainableModel, sentences: Sequence[TokenIds], mask_rate: float) -> Validator:
    """The score is the mean log-likelihood of a fixed set of masked tokens."""
    rng = np.random.default_rng(0)
    batches = [
        build_masked_batch([sentences[index] for index in indices], mask_rate, model, rng)
        for indices in group_by_length([len(sentence) for sentence in sentences], 2048)
    ]
    label_count = sum(batch.label_count for batch in batches)
    return lambda: ValidationResult(
        -sum(float(model.compute_token_losses(batch).sum()) for batch in batches) / label_count
    )


def build_dev_chrf_validator(model: TrainableModel, vocabulary: Vocabulary, dev_pairs: Sequence[Pair]) -> Validator:
    inputs = {side: vocabulary.encode(pair.get_side(side) for pair in dev_pairs) for side in SIDES}
    return build_chrf_validator(model, inputs, vocabulary.decode, dev_pairs)


def build_chrf_validator(
    model: TrainableModel,
    sentences: SentencesBySide,
    decode: Callable[[Sequence[TokenIds]], list[str]],
    dev_pairs: Sequence[Pair],
) -> Validator:
    """The score is the mean greedy chrF++ of translating `sentences`, which encode one or both sides of `dev_pairs`.

    It peaks long after the dev loss starts to rise.
    """
    inputs = {side: [ids[: model.max_tokens] for ids in rows] for side, rows in sentences.items()}
    scorers = {side: Scorer([pair.get_side(get_other_side(side)) for pair in dev_pairs]) for side in inputs}

    def validate_model() -> ValidationResult:
        outputs = {side: model.decode_greedily(inputs[side], get_other_side(side)) for side in inputs}
        scores: dict[str, float] = {
            get_other_side(side): scorers[side].compute_chrf(decode(outputs[side])) for side in inputs
        }
        log.debug("Validation chrF++ by output side: %s", scores)
        return ValidationResult(fmean(scores.values()), detect_degenerate_output(inputs, outputs), scores)

    return validate_model


def build_round_trip_validator(model: TrainableModel, vocabulary: Vocabulary, inputs: SentencesBySide) -> Validator:
    """For a project with no dev set. The score is round-trip chrF++, discounted by the rate of copied tokens."""
    scorers = {side: Scorer(vocabulary.decode(inputs[side])) for side in SIDES}

    def validate_model() -> ValidationResult:
        outputs = {side: model.decode_greedily(inputs[side], get_other_side(side)) for side in SIDES}
        score = fmean(
            scorers[side].compute_chrf(vocabulary.decode(model.decode_greedily(outputs[side], side)))
            * (1 - _compute_copy_rate(inputs[side], outputs[side]))
            for side in SIDES
        )
        return ValidationResult(score, detect_degenerate_output(inputs, outputs))

    return validate_model


def build_transfer_validator(
    model: TrainableModel, vocabulary: Vocabulary, inputs: SentencesBySide, corpora: Corpora
) -> Validator:
    """The score is the chrF++ that a round trip retains above chance, when the model is prevented from copying.

    Until back-translation has trained the model, only a good mapping of the embeddings makes it high.
    """
    scorers = {side: Scorer(vocabulary.decode(inputs[side])) for side in SIDES}

    def compute_gain(side: Side) -> float:
        sentences = inputs[side]
        for into in (get_other_side(side), side):
            sentences = model.decode_greedily(sentences, into, get_language_tokens(corpora, into))
        texts, shift = vocabulary.decode(sentences), len(sentences) // 2
        return scorers[side].compute_chrf(texts) - scorers[side].compute_chrf(texts[shift:] + texts[:shift])

    return lambda: ValidationResult(fmean(map(compute_gain, SIDES)))


def compute_lexicon_scores(
    samplers: Mapping[Side, PhraseTableSampler], vocabulary: Vocabulary, dev_pairs: Sequence[Pair]
) -> dict[Side, float]:
    """Return the dev chrF++ of translations drawn from `samplers`, by output side."""
    rng, scores = np.random.default_rng(0), {}
    for side in SIDES:
        into, inputs = get_other_side(side), vocabulary.encode(pair.get_side(side) for pair in dev_pairs)
        outputs = vocabulary.decode(samplers[side].sample_translations(inputs, rng))
        scores[into] = Scorer([pair.get_side(into) for pair in dev_pairs]).compute_chrf(outputs)
    return scores


def detect_degenerate_output(inputs: SentencesBySide, outputs: SentencesBySide) -> str | None:
    """Return a warning if `outputs` copy `inputs`, or have collapsed to a few sentences."""
    for side in inputs:
        if _compute_copy_rate(inputs[side], outputs[side]) > _MAX_COPY_RATE:
            return f"the model copies {side} text instead of translating it."
        input_count, output_count = (len({ids.tobytes() for ids in texts[side]}) for texts in (inputs, outputs))
        if output_count < _MIN_DISTINCT_OUTPUT_RATIO * input_count:
            return f"the model has collapsed: {input_count} distinct {side} sentences give {output_count} outputs."
    return None


def _compute_copy_rate(inputs: Sequence[TokenIds], outputs: Sequence[TokenIds]) -> float:
    """Return the fraction of output tokens that occur in the corresponding input."""
    is_copied = np.concatenate([np.isin(output, source) for source, output in zip(inputs, outputs, strict=True)])
    return float(is_copied.mean()) if len(is_copied) else 0.0
