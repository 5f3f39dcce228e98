from dataclasses import replace

import numpy as np
import pytest
import torch
from support.toy import (
    VOCABULARY_SIZE,
    CrashingSession,
    SimulatedCrash,
    build_corpora,
    build_mixture_data,
    build_token_features,
    create_small_model,
    generate_sentences,
    get_weight_bytes,
)

from frugalmt.lexicon.translation_table import TranslationTable
from frugalmt.subwords.bpe import learn_bpe
from frugalmt.subwords.corpus import Corpus, write_corpus
from frugalmt.subwords.ragged import RaggedArray
from frugalmt.subwords.token_features import TokenFeatures
from frugalmt.subwords.token_matrix import build_token_matrix, list_sentences
from frugalmt.subwords.vocabulary import Vocabulary
from frugalmt.training.code_switching import switch_words
from frugalmt.training.config import FineTuneConfig
from frugalmt.training.loop import train_model
from frugalmt.training.mixture import PairMixture
from frugalmt.training.mixture_stage import build_mixture_stage
from frugalmt.training.noise import Noise, apply_noise
from frugalmt.training.objectives.base import Chunk
from frugalmt.training.regularization import compute_regularization
from frugalmt.training.session import TrainingSession

CPU = torch.device("cpu")
LEXICON_SCORE = 20.0
CONFIG = FineTuneConfig(
    epochs=1, monolingual_epochs=1, batch_tokens=256, freeze_embeddings=False, denoising=0.2, regularization=1
)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    corpora = build_corpora(tmp_path_factory.mktemp("mixture") / "text", generate_sentences(500))
    pairs = [(ids, ids) for ids in generate_sentences(50, seed=1)]
    return build_mixture_data(create_small_model(), corpora, pairs, LEXICON_SCORE)


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary(learn_bpe(dict.fromkeys(["house", "houses", "garden", "the", "haus", "das", "ist"], 9), 100))


@pytest.fixture
def long_run(monkeypatch):
    """Every run counts as long enough for noise."""
    monkeypatch.setattr("frugalmt.training.regularization._MIN_TOKENS", 1)
    monkeypatch.setattr("frugalmt.training.regularization._MAX_TOKENS", 2)


def test_short_run_has_no_noise_denoising_or_tag(data):
    model, chunk = create_small_model(), Chunk(range(20), 1000, None, 1)
    mixture = PairMixture(model, data, "target", CONFIG, 1000)
    assert compute_regularization(CONFIG, 1000, data.corpora) == (0, 0, 0)
    assert not mixture.compute_shares(chunk).denoising
    for batch in mixture.build_batches(chunk):
        assert model.special_tokens.mask not in batch.source and model.special_tokens.synthetic_tag not in batch.source


@pytest.mark.parametrize("world_size", [1, 2])
def test_batches_have_planned_size_and_share_of_tagged_sources(data, long_run, world_size):
    model, chunk = create_small_model(), Chunk(range(50, 90), 100, 30.0, world_size)
    mixture, special_tokens = PairMixture(model, data, "target", CONFIG, 100), model.special_tokens
    batches, shares = mixture.build_batches(replace(chunk, best_score=None)), mixture.compute_shares(chunk)
    size = mixture.step_tokens / world_size
    sizes = [torch.maximum(batch.label_mask.sum(1), (batch.source != batch.pad_id).sum(1)).sum() for batch in batches]
    assert len(batches) == 40 and 0.85 * size < min(sizes) and max(sizes) < size + 16
    is_tagged = torch.cat([batch.source[:, 0] == special_tokens.synthetic_tag for batch in batches])
    assert is_tagged.float().mean() == pytest.approx(0.8 * (1 - shares.purchased), abs=0.05)
    for batch in batches:
        assert torch.equal(batch.inputs != batch.pad_id, batch.label_mask)
        assert (batch.inputs[:, 0] == special_tokens.decoder_start["target"]).all()
        assert ((batch.labels == special_tokens.eos).sum(1) == 1).all() and special_tokens.mask not in batch.labels


@pytest.mark.parametrize(
    ("step", "best_score", "expected"), [(50, None, 0), (50, 24.0, 0), (10, 26.0, 0), (20, 26.0, 0.35), (50, 26.0, 0.7)]
)
def test_back_translation_ramps_up_once_model_exceeds_lexicon_by_margin(data, step, best_score, expected):
    mixture = PairMixture(create_small_model(), data, "target", CONFIG, 100)
    shares = mixture.compute_shares(Chunk(range(step, step + 1), 100, best_score, 1))
    assert shares.back_translated / (1 - shares.purchased) == pytest.approx(expected)
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize(("score", "is_retrofitted"), [(None, True), (19.0, True), (21.0, False)])
def test_embeddings_are_retrofitted_unless_model_beats_lexicon(data, score, is_retrofitted):
    model = create_small_model()
    build_mixture_stage(model, data, CONFIG, 0, None).initialize_model(score)
    assert torch.equal(model.embeddings, create_small_model().embeddings) != is_retrofitted


def test_crashed_mixture_resumes_to_identical_weights(data, long_run):
    config = replace(CONFIG, monolingual_epochs=0.1, min_steps=6, batch_tokens=64, look_ahead=2, code_switching=0.5)

    def run_stage(session):
        model = create_small_model()
        train_model(model, build_mixture_stage(model, data, config, 0, None), session)
        return get_weight_bytes(model)

    session = CrashingSession(crash_step=4)
    with pytest.raises(SimulatedCrash):
        run_stage(session)
    assert run_stage(session) == run_stage(TrainingSession())


def test_regularization_rises_with_epochs_up_to_limit(data, long_run):
    steps_per_epoch = data.corpora["source"].counts.sum() / CONFIG.batch_tokens
    rates = [compute_regularization(CONFIG, epochs * steps_per_epoch, data.corpora) for epochs in (1, 4, 64, 1000)]
    np.testing.assert_allclose(rates, [(0, 0, 0), (0.05, 0.04, 0.016), (0.25, 0.2, 0.08), (0.25, 0.2, 0.08)])
    assert compute_regularization(replace(CONFIG, dropout=0.1), 1, data.corpora).dropout == 0.1


def test_split_tokens_spell_same_text_and_shuffling_keeps_words_whole(vocabulary):
    features, text = TokenFeatures.from_vocabulary(vocabulary, CPU), "the house garden houses"
    matrix = build_token_matrix(vocabulary.encode([text, "the"] * 20), CPU)
    split = apply_noise(matrix, Noise(0, 0, split_rate=1), features, 3)
    assert split.shape[1] == 2 * matrix.shape[1] and vocabulary.decode(list_sentences(split)) == [text, "the"] * 20
    shuffled = vocabulary.decode(list_sentences(apply_noise(split, Noise(0, 0, shuffle_distance=4), features, 3)))
    assert (
        len(set(shuffled)) > 3 and [sorted(line.split()) for line in shuffled] == [sorted(text.split()), ["the"]] * 20
    )


def test_code_switching_replaces_aligned_word_by_translation_or_its_stem(vocabulary):
    counts, tokens = torch.zeros(len(vocabulary), 1), torch.zeros(len(vocabulary), 1, dtype=torch.long)
    counts[vocabulary.get_word_id("houses")], tokens[vocabulary.get_word_id("houses")] = (
        1,
        vocabulary.get_word_id("haus"),
    )
    sources, targets = (
        build_token_matrix(vocabulary.encode([text] * 60), CPU) for text in ("das haus, ist", "the houses.")
    )
    torch.manual_seed(0)
    features = TokenFeatures.from_vocabulary(vocabulary, CPU)
    switched = switch_words(sources, targets, TranslationTable(tokens, counts), torch.ones(len(vocabulary)), features)
    # The table has no translation of `the`, so a row that chooses it is unchanged.
    assert set(vocabulary.decode(list_sentences(switched))) == {"das haus, ist", "das houses, ist", "das hous, ist"}


@pytest.mark.parametrize("seed", range(2))
def test_batches_are_built_from_one_token_sentences_and_sentences_without_letters(tmp_path, long_run, seed):
    torch.manual_seed(seed)
    sentences = [ids[:1] if index % 2 else ids for index, ids in enumerate(generate_sentences(40, seed))]
    model, pairs = create_small_model(), list(zip(sentences, reversed(sentences), strict=True))
    data = build_mixture_data(model, build_corpora(tmp_path / "text", sentences), pairs, LEXICON_SCORE)
    data = replace(data, features=replace(data.features, is_alphabetic=torch.rand(VOCABULARY_SIZE) < 0.5))
    mixture = PairMixture(model, data, "target", replace(CONFIG, code_switching=1), 100)
    batches = mixture.build_batches(Chunk(range(50, 54), 100, 30.0, 1))
    assert len(batches) == 4
    for batch in batches:
        assert batch.source.min() >= 0 and ((batch.source == model.special_tokens.eos).sum(1) >= 1).all()


def test_noise_has_its_rates_and_leaves_padding():
    torch.manual_seed(0)
    sentences = generate_sentences(3000)
    noisy = apply_noise(build_token_matrix(sentences, CPU), Noise(0.2, 0.25), build_token_features(), VOCABULARY_SIZE)
    tokens = np.concatenate(list_sentences(noisy))
    assert len(tokens) / sum(map(len, sentences)) == pytest.approx(0.8, abs=0.02)
    assert (tokens == VOCABULARY_SIZE).mean() == pytest.approx(0.25, abs=0.02)


def test_corpus_take_matches_indexing_across_shards(tmp_path, monkeypatch):
    monkeypatch.setattr("frugalmt.subwords.corpus.SHARD_TOKENS", 30)
    write_corpus(tmp_path / "text", [RaggedArray.from_rows(generate_sentences(20, seed)) for seed in range(3)], 30, 32)
    corpus, indices = Corpus(tmp_path / "text"), np.random.default_rng(0).integers(60, size=100)
    assert [row.tolist() for row in corpus.take(indices)] == [corpus[index].tolist() for index in indices]
