"""The `unadapted`, `unmt` and `fine-tune` steps of a project that has a base model."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from frugalmt.backends.huggingface.config import BaseModelConfig
from frugalmt.backends.huggingface.download import INFO_FILE, read_base_model_info
from frugalmt.backends.huggingface.lexicon_bridge import LexiconBridge
from frugalmt.backends.huggingface.preparation import build_unadapted_model, fit_tokenizer
from frugalmt.backends.huggingface.recipe import TrainingData, TrainingResult, train_base_model
from frugalmt.backends.huggingface.serialization import BaseModelBundle
from frugalmt.backends.huggingface.synthetic_mix import Schedule
from frugalmt.backends.huggingface.vocabulary_extension import VocabularyExtension
from frugalmt.backends.metadata import ModelMetadata
from frugalmt.backends.native.serialization import ModelBundle
from frugalmt.backends.seen_index import SeenIndex, hash_pairs
from frugalmt.campaign.events import BASE_MODEL, UNADAPTED_MODEL
from frugalmt.engine.step import StepContext, StepMetadata
from frugalmt.project.corpora import TEXT_ROLES, iterate_corpus_lines, load_corpus_pairs
from frugalmt.steps.seen_text import index_pretraining_text
from frugalmt.steps.training_io import load_corpora, load_round_data, save_scoring_data
from frugalmt.subwords.dp_bpe import Segmenter
from frugalmt.subwords.vocabulary import Vocabulary
from frugalmt.text.pairs import SIDES, Pair, Side
from frugalmt.training.config import FineTuneConfig, UnmtConfig
from frugalmt.training.corpus_statistics import compute_mean_token_count
from frugalmt.training.domain_selection import select_in_domain
from frugalmt.training.sampling import sample_evenly
from frugalmt.training.synthetic_data import learn_lexicon

_SUBWORD_SAMPLE_SIZE = 50_000
_DOMAIN_EXAMPLE_COUNT = 20_000
_MAX_MONOLINGUAL_SENTENCES = 500_000
_PAIR_ROLES = ("parallel", "dictionary", "given-dev", "given-test")


def prepare_base_model(context: StepContext, config: BaseModelConfig) -> StepMetadata:
    """Give the base model the project's languages and characters, and train nothing."""
    directory, encoded_directory = context.get_directory("base-model"), context.get_directory("dp-bpe")
    vocabulary, corpora = Vocabulary.load(encoded_directory), load_corpora(encoded_directory)
    samples = {side: vocabulary.decode(sample_evenly(corpora[side], _SUBWORD_SAMPLE_SIZE)) for side in SIDES}
    characters = _collect_characters(load_corpus_pairs(path for role in _PAIR_ROLES for path in context.inputs[role]))
    for side in SIDES:
        for line in iterate_corpus_lines(path for role in TEXT_ROLES[side] for path in context.inputs[role]):
            characters[side].update(line)
    fit = fit_tokenizer(directory, context.languages, samples, characters, config)
    info = read_base_model_info((directory / INFO_FILE).read_bytes())
    bundle = build_unadapted_model(directory, context.languages, fit, info)
    _save_model(bundle, context, SeenIndex.build([hash_pairs([], context.languages)]))
    return {"base_model": info.describe(), "new_tokens": len(fit.extension.new_tokens)}


def adapt_base_model(context: StepContext, settings: tuple[UnmtConfig, int, BaseModelConfig]) -> StepMetadata:
    """Train on synthetic pairs from the monolingual text and the dictionary."""
    config, seed, base_config = settings
    bundle = BaseModelBundle.load(context.get_directory(UNADAPTED_MODEL))
    encoded_directory, dictionary = context.get_directory("dp-bpe"), load_corpus_pairs(context.inputs["dictionary"])
    step_count = config.compute_step_count(compute_mean_token_count(load_corpora(encoded_directory)))
    dev = sample_evenly(load_corpus_pairs(context.inputs["given-dev"]), config.validation_sentences)
    data = _load_training_data(context, [], dev, step_count * config.batch_tokens)
    defaults = FineTuneConfig()
    schedule = Schedule(config, step_count, defaults.back_translation, defaults.back_translation_lead, 1.0, seed)
    result = train_base_model(bundle, "unmt", data, schedule, base_config, context.session)
    bundle.metadata = replace(bundle.metadata, data=ModelMetadata.load(context.get_directory("mlm")).data)
    _save_model(bundle, context, index_pretraining_text(encoded_directory, dictionary, context.languages))
    return _describe_training(result)


def fine_tune_base_model(context: StepContext, settings: tuple[FineTuneConfig, int, BaseModelConfig]) -> StepMetadata:
    config, seed, base_config = settings
    directory = context.get_directory(BASE_MODEL)
    pretraining_index = SeenIndex.load(directory)
    assert pretraining_index is not None
    pairs, dictionary, dev, seen_index = load_round_data(context, pretraining_index)
    bundle = BaseModelBundle.load(directory)
    extension = VocabularyExtension(bundle.tokenizer)
    for side, characters in _collect_characters([*pairs, *dictionary, *dev]).items():
        extension.add_characters(characters, side)
    bundle.extend_vocabulary(extension)
    dev = sample_evenly(dev, config.validation_sentences)
    monolingual_tokens = compute_mean_token_count(load_corpora(context.get_directory("dp-bpe")))
    step_count = config.compute_mixed_step_count(0, monolingual_tokens) if config.uses_monolingual_text else 0
    data = _load_training_data(context, pairs, dev, step_count * config.batch_tokens)
    if data.lexicon and (example_count := round(config.code_switching * len(pairs))):
        examples = sample_evenly(pairs, example_count)
        switched = {into: data.lexicon.switch_pairs(examples, into, seed) for into in bundle.metadata.directions}
        data = replace(data, switched_pairs=switched)
    schedule = Schedule(
        config, step_count, config.back_translation, config.back_translation_lead, config.embedding_rate, seed
    )
    result = train_base_model(bundle, "fine-tune", data, schedule, base_config, context.session)
    bundle.metadata = replace(
        bundle.metadata,
        data=bundle.metadata.data | {"pairs": context.input_digests["pairs"]},
        copies_terms=result.history.has_trained_weights and bool(data.switched_pairs),
    )
    _save_model(bundle, context, seen_index)
    return {"pairs": len(pairs), "too_long": result.too_long_count, **_describe_training(result)}


def _load_training_data(
    context: StepContext, pairs: Sequence[Pair], dev: Sequence[Pair], monolingual_token_count: int
) -> TrainingData:
    """Learn the lexicon, and select about `monolingual_token_count` tokens of in-domain text in each language."""
    if not monolingual_token_count:
        return TrainingData(pairs, dev, {}, None)
    native_model, corpora = (
        ModelBundle.load(context.get_directory("mlm")),
        load_corpora(context.get_directory("dp-bpe")),
    )
    vocabulary, max_tokens = native_model.vocabulary, native_model.network.max_tokens
    segmenter = Segmenter(vocabulary)
    encoded_pairs, entries = (
        [pair for pair in segmenter.segment_pairs(texts) if all(0 < len(ids) <= max_tokens for ids in pair)]
        for texts in (pairs, load_corpus_pairs(context.inputs["dictionary"]))
    )
    # With neither pairs nor a dictionary, the lexicon comes from the mapped embeddings alone.
    seed_pairs = encoded_pairs or entries or segmenter.segment_pairs([Pair(".", ".")])
    lexicon = learn_lexicon(
        native_model.network, seed_pairs, entries if encoded_pairs else [], corpora, vocabulary.get_word_start_mask()
    )
    monolingual = {}
    for index, side in enumerate(SIDES):
        examples = [pair[index] for pair in sample_evenly(encoded_pairs, _DOMAIN_EXAMPLE_COUNT)]
        sentences = select_in_domain(examples, corpora[side], monolingual_token_count) if examples else corpora[side]
        mean_length = sum(map(len, sample := sample_evenly(sentences, 1000))) / len(sample)
        sentence_count = min(_MAX_MONOLINGUAL_SENTENCES, 1 + int(monolingual_token_count / mean_length))
        monolingual[side] = vocabulary.decode(sample_evenly(sentences, sentence_count))
    return TrainingData(
        pairs, dev, monolingual, LexiconBridge(lexicon, vocabulary, {side: corpora[side].counts for side in SIDES})
    )


def _collect_characters(pairs: Sequence[Pair]) -> dict[Side, set[str]]:
    return {side: {character for pair in pairs for character in pair.get_side(side)} for side in SIDES}


def _describe_training(result: TrainingResult) -> StepMetadata:
    scores = result.lexicon_scores
    lexicon_score = sum(scores.values()) / len(scores) if scores else None
    return {"method": result.method, "lexicon_chrf": lexicon_score, "training": asdict(result.history)}


def _save_model(bundle: BaseModelBundle, context: StepContext, seen_index: SeenIndex) -> None:
    bundle.save(context.output_directory)
    save_scoring_data(context, seen_index)
