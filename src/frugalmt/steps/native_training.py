"""The `unmt` and `fine-tune` steps of a project that has no base model."""

import json
from dataclasses import asdict, replace
from statistics import fmean

from frugalmt.backends.metadata import DICTIONARY_FILE
from frugalmt.backends.native.conversion import add_int8_copy
from frugalmt.backends.native.serialization import ModelBundle
from frugalmt.backends.seen_index import SeenIndex
from frugalmt.campaign.events import BASE_MODEL
from frugalmt.engine.step import StepContext, StepMetadata
from frugalmt.errors import InputError
from frugalmt.project.corpora import load_corpus_pairs
from frugalmt.steps.seen_text import index_pretraining_text
from frugalmt.steps.training_io import load_corpora, load_round_data, load_validation_sentences, save_scoring_data
from frugalmt.subwords.dp_bpe import Segmenter
from frugalmt.subwords.token_features import TokenFeatures
from frugalmt.text.pairs import load_pairs
from frugalmt.training import stages, synthetic_data, validation
from frugalmt.training.config import FineTuneConfig, UnmtConfig
from frugalmt.training.corpus_statistics import estimate_max_length
from frugalmt.training.loop import Probe, train_model
from frugalmt.training.mixture import MixtureData
from frugalmt.training.mixture_stage import build_mixture_stage
from frugalmt.training.sampling import sample_evenly

_UNUSED_MINUTES_FILE = "unused-minutes.json"  # The part of `unmt.minutes` that the stage did not need.


def train_unmt(context: StepContext, settings: tuple[UnmtConfig, int]) -> StepMetadata:
    config, seed = settings
    model = ModelBundle.load(context.get_directory("mlm"))
    encoded_directory = context.get_directory("dp-bpe")
    network = model.network
    network.initialize_decoder_from_encoder()
    validation_sentences = load_validation_sentences(encoded_directory, model, config.validation_sentences)
    validator = None
    if dev := sample_evenly(load_corpus_pairs(context.inputs["given-dev"]), config.validation_sentences):
        validator = validation.build_dev_chrf_validator(network, model.vocabulary, dev)
    elif all(validation_sentences.values()):
        validator = validation.build_round_trip_validator(network, model.vocabulary, validation_sentences)
    corpora = load_corpora(encoded_directory)
    stage = stages.build_unmt_stage(network, corpora, config, seed, validator)
    if config.min_transfer and all(validation_sentences.values()):
        transfer_validator = validation.build_transfer_validator(
            network, model.vocabulary, validation_sentences, corpora
        )
        stage = replace(stage, probe=Probe(config.get_probe_step, transfer_validator, config.min_transfer))
    history = train_model(network, stage, context.session)
    dictionary = load_corpus_pairs(context.inputs["dictionary"])
    seen_index = index_pretraining_text(encoded_directory, dictionary, context.languages)
    _save_model(model, context, seen_index)
    if config.minutes:
        unused_minutes = max(0, config.minutes - history.elapsed_seconds / 60)
        (context.output_directory / _UNUSED_MINUTES_FILE).write_text(json.dumps(unused_minutes))
    return {"training": asdict(history)}


def fine_tune_model(context: StepContext, settings: tuple[FineTuneConfig, int]) -> StepMetadata:
    config, seed = settings
    if config.minutes and (path := context.get_directory(BASE_MODEL) / _UNUSED_MINUTES_FILE).exists():
        config = replace(config, minutes=config.minutes + json.loads(path.read_bytes()))
    model = ModelBundle.load(context.get_directory(BASE_MODEL))
    network = model.network
    segmenter = Segmenter(model.vocabulary)
    max_tokens = network.max_tokens

    def filter_by_length(examples: stages.EncodedPairs) -> stages.EncodedPairs:
        return [example for example in examples if all(0 < len(ids) <= max_tokens for ids in example)]

    pretraining_index = SeenIndex.load(context.get_directory(BASE_MODEL)) or index_pretraining_text(
        context.get_directory("dp-bpe"),
        load_pairs(context.get_directory(BASE_MODEL) / DICTIONARY_FILE),
        context.languages,
    )
    pairs, dictionary, dev, seen_index = load_round_data(context, pretraining_index)
    encoded_pairs = segmenter.segment_pairs(pairs)
    examples = filter_by_length(encoded_pairs)
    if not examples:
        raise InputError(f"Every translated pair is over {max_tokens} tokens long. Put one sentence on each line.")
    dev = sample_evenly(dev, config.validation_sentences)
    validator = validation.build_dev_chrf_validator(network, model.vocabulary, dev) if dev else None
    lexicon_score = None
    if config.uses_monolingual_text:
        corpora = load_corpora(context.get_directory("dp-bpe"))
        entries = filter_by_length(segmenter.segment_pairs(dictionary))
        lexicon = synthetic_data.learn_lexicon(
            network, examples, entries, corpora, model.vocabulary.get_word_start_mask()
        )
        if dev:
            lexicon_score = fmean(validation.compute_lexicon_scores(lexicon.samplers, model.vocabulary, dev).values())
        max_length = max(estimate_max_length(corpora, max_tokens), *(len(ids) for pair in examples for ids in pair))
        features = TokenFeatures.from_vocabulary(model.vocabulary, network.device)
        data = MixtureData(examples, corpora, lexicon, lexicon_score, features, max_length)
        stage = build_mixture_stage(network, data, config, seed, validator)
    else:
        stage = stages.build_fine_tuning_stage(network, examples, config, seed, validator)
        stage = replace(stage, embedding_rate=config.embedding_rate)
    history = train_model(network, stage, context.session)
    metadata = replace(
        model.metadata,
        data=model.metadata.data | {"pairs": context.input_digests["pairs"]},
        copies_terms=history.has_trained_weights and config.uses_monolingual_text and config.code_switching > 0,
    )
    _save_model(replace(model, metadata=metadata), context, seen_index)
    return {
        "pairs": len(pairs),
        "too_long": len(encoded_pairs) - len(examples),
        "lexicon_chrf": lexicon_score,
        "training": asdict(history),
    }


def _save_model(model: ModelBundle, context: StepContext, seen_index: SeenIndex) -> None:
    model.save(context.output_directory)
    add_int8_copy(context.output_directory)
    save_scoring_data(context, seen_index)
