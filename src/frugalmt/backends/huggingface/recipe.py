"""One training stage of a base model: its vocabulary rows, memory plan, objectives and learning rate."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from frugalmt.backends.huggingface.config import BaseModelConfig
from frugalmt.backends.huggingface.lexicon_bridge import LexiconBridge
from frugalmt.backends.huggingface.memory import get_total_memory, plan_memory
from frugalmt.backends.huggingface.network import BaseNetwork
from frugalmt.backends.huggingface.serialization import BaseModelBundle
from frugalmt.backends.huggingface.synthetic_mix import Schedule, SyntheticMix, build_synthetic_objectives
from frugalmt.errors import InputError
from frugalmt.subwords.vocabulary import TokenIds
from frugalmt.text.lines import iterate_chunks
from frugalmt.text.pairs import SIDES, Pair, Side, get_other_side
from frugalmt.training.batch import build_autoregressive_batch
from frugalmt.training.checkpoint import TrainingHistory
from frugalmt.training.loop import Stage, train_model
from frugalmt.training.objectives.translation import build_translation_objective
from frugalmt.training.sampling import BatchSampler, sample_evenly
from frugalmt.training.session import TrainingSession
from frugalmt.training.validation import build_chrf_validator

log = logging.getLogger(__name__)

# AdamW's rate for adapters, as a multiple of the stage's rate, which is Adafactor's relative one.
_LORA_RATE_FACTOR = 0.1
# A new language's rows start far from their optimum, but their rate would destroy the pretrained layers. Beyond
# this many steps the factor falls with the square root, which keeps the rows' total random drift constant.
_NEW_ROW_RATE_FACTOR, _NEW_ROW_STEP_COUNT = 12, 250
_COMPETITOR_COUNT = 8  # For each label.


@dataclass(frozen=True)
class TrainingData:
    pairs: Sequence[Pair]
    dev: Sequence[Pair]
    monolingual: Mapping[Side, Sequence[str]]  # Empty if no synthetic pairs are used.
    lexicon: LexiconBridge | None
    switched_pairs: Mapping[Side, Sequence[Pair]] = field(default_factory=dict)  # Additional pairs, by output side.


@dataclass(frozen=True)
class TrainingResult:
    history: TrainingHistory
    method: str
    too_long_count: int
    lexicon_scores: dict[Side, float]


def train_base_model(
    bundle: BaseModelBundle,
    name: str,
    data: TrainingData,
    schedule: Schedule,
    base_config: BaseModelConfig,
    session: TrainingSession,
) -> TrainingResult:
    """Train `bundle.model` in place, as the stage `name`."""
    tokenizer, config = bundle.tokenizer, schedule.config

    def encode_pairs(pairs: Sequence[Pair]) -> dict[Side, list[TokenIds]]:
        return {side: tokenizer.encode((pair.get_side(side) for pair in pairs), side) for side in SIDES}

    pair_ids, dev_ids = encode_pairs(data.pairs), encode_pairs(data.dev)
    switched_ids = {into: encode_pairs(data.switched_pairs.get(into, ())) for into in SIDES}
    monolingual_ids = {side: tokenizer.encode(data.monolingual.get(side, ()), side) for side in SIDES}
    used_ids = {
        side: np.unique(np.concatenate([np.zeros(0, np.int32), *pair_ids[side], *monolingual_ids[side]]))
        for side in SIDES
    }
    row_ids = np.concatenate(
        [*used_ids.values(), *(row for ids in (dev_ids, *switched_ids.values()) for side in SIDES for row in ids[side])]
    )
    if bundle.metadata.config["new_sides"]:
        examples = {
            side: sample_evenly(pair_ids[side] or monolingual_ids[side], config.validation_sentences) for side in SIDES
        }
        row_ids = np.concatenate([row_ids, *_find_competing_ids(bundle, row_ids, examples)])
    network = BaseNetwork(bundle, row_ids)
    device = network.device
    plan = plan_memory(
        bundle.model, network.vocabulary_size, config.batch_tokens, base_config, device, get_total_memory(device)
    )
    log.info("%s: %s training on %d vocabulary rows", name, plan.method, network.vocabulary_size)
    network.apply_plan(plan, base_config.lora_rank)

    def has_valid_length(ids: TokenIds) -> bool:
        return 0 < len(ids) <= network.max_tokens

    def build_examples(ids: Mapping[Side, Sequence[TokenIds]]) -> list[tuple[TokenIds, TokenIds]]:
        examples = zip(network.to_rows(ids["source"]), network.to_rows(ids["target"]), strict=True)
        return [example for example in examples if all(map(has_valid_length, example))]

    pairs = build_examples(pair_ids)
    if data.pairs and not pairs:
        raise InputError(f"Every translated pair is over {network.max_tokens} tokens long. Put one on each line.")
    validator = None
    if data.dev:
        inputs = {side: network.to_rows(dev_ids[side]) for side in map(get_other_side, bundle.metadata.directions)}
        validator = build_chrf_validator(
            network, inputs, lambda rows: tokenizer.decode(network.to_token_ids(rows)), data.dev
        )
    lexicon_scores = data.lexicon.compute_chrf(data.dev) if data.lexicon and data.dev else {}
    mix = SyntheticMix(bundle, lexicon_scores, schedule)
    initial_validation = validator() if validator else None
    mix.observe_scores(initial_validation.direction_scores if initial_validation else {})
    objectives, step_count = [], 0
    for into in bundle.metadata.directions if pairs else ():
        seed = 2 * schedule.seed + SIDES.index(into)
        sampler = BatchSampler(
            pairs + build_examples(switched_ids[into]), lambda pair: max(map(len, pair)), config.batch_tokens, seed
        )
        objectives.append(build_translation_objective(sampler, into, network.special_tokens))
        step_count = config.compute_step_count(sampler.token_count)
    if data.lexicon and mix.is_useful():
        real_fraction = step_count / max(1, step_count, schedule.synthetic_step_count)
        # The real pairs keep their epochs, and synthetic pairs fill the remaining steps.
        step_count, mix.fraction = max(step_count, schedule.synthetic_step_count), 1 - real_fraction
        objectives = [replace(item, get_probability=lambda progress, score: real_fraction) for item in objectives]
        for side in bundle.metadata.directions:
            sentences = list(filter(has_valid_length, network.to_rows(monolingual_ids[side])))
            text_sampler = BatchSampler(sentences, len, config.batch_tokens, schedule.seed)
            (rows,) = network.to_rows([used_ids[get_other_side(side)]])
            objectives += build_synthetic_objectives(bundle, network, data.lexicon, mix, text_sampler, side, rows)

    def initialize_model(score: float | None) -> None:
        if data.lexicon and (score is None or score < fmean(lexicon_scores.values())):
            data.lexicon.initialize_new_rows(bundle, network)

    embedding_rate = schedule.embedding_rate
    if bundle.metadata.config["new_sides"]:
        embedding_rate *= _NEW_ROW_RATE_FACTOR / max(1, step_count / _NEW_ROW_STEP_COUNT) ** 0.5
    if plan.method == "lora" and config.optimiser == "adafactor":
        # Adafactor scales a step by the tensor's RMS, and half of each adapter starts at zero.
        config = replace(config, optimiser="adamw", learning_rate=_LORA_RATE_FACTOR * config.learning_rate)
        embedding_rate *= float(network.get_lexical_embeddings().square().mean().sqrt()) / _LORA_RATE_FACTOR
    stage = Stage(
        # A checkpoint of one method is useless to the other, which a machine with other memory may choose.
        name if plan.method == "full" else f"{name}-lora",
        objectives,
        step_count,
        config,
        schedule.seed,
        validator,
        initialize_model,
        embedding_rate,
        mix.observe_scores,
        plan.micro_batch_count,
        initial_validation=initial_validation,
    )
    history = train_model(network, stage, session)
    network.write_back()
    return TrainingResult(history, plan.method, len(data.pairs) - len(pairs), lexicon_scores)


def _find_competing_ids(
    bundle: BaseModelBundle, row_ids: TokenIds, examples: Mapping[Side, Sequence[TokenIds]]
) -> list[TokenIds]:
    """Return the tokens that the model predicts in place of a new language, which are those of other languages.

    They need rows too: a token that is left out of the softmax is never pushed down, and wins in translation.
    """
    network, found_ids = BaseNetwork(bundle, row_ids), []
    network.move_to_device()
    for into in bundle.metadata.directions:
        sentences = (
            network.to_rows(ids[: network.max_tokens] for ids in examples[side])
            for side in (into, get_other_side(into))
        )
        for chunk in iterate_chunks(zip(*sentences, strict=False), 8):
            targets, sources = zip(*chunk, strict=True)
            batch = build_autoregressive_batch(targets, into, network.special_tokens, sources)
            found_ids.append(network.find_likely_ids(batch, _COMPETITOR_COUNT).numpy())
    network.write_back()
    return found_ids
