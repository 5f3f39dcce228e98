"""Input and output of the training steps: loading their data, and saving what scoring needs."""

from pathlib import Path
from typing import NamedTuple

from frugalmt.backends.metadata import DICTIONARY_FILE
from frugalmt.backends.native.serialization import ModelBundle
from frugalmt.backends.seen_index import SeenIndex, hash_pairs
from frugalmt.engine.step import StepContext
from frugalmt.evaluation.exclusion import drop_rows
from frugalmt.project.corpora import load_corpus_pairs
from frugalmt.steps.prepare import get_validation_file_name
from frugalmt.subwords.corpus import Corpus
from frugalmt.subwords.vocabulary import TokenIds
from frugalmt.text.lines import load_lines
from frugalmt.text.pairs import SIDES, Pair, Side, save_pairs
from frugalmt.training.sampling import sample_evenly


class RoundData(NamedTuple):
    pairs: list[Pair]
    dictionary: list[Pair]
    dev: list[Pair]  # Without the pairs that `seen_index` has.
    seen_index: SeenIndex  # Of pretraining and the round.


def load_round_data(context: StepContext, pretraining_index: SeenIndex) -> RoundData:
    pairs, dictionary, dev = (load_corpus_pairs(context.inputs[role]) for role in ("pairs", "dictionary", "dev"))
    seen_index = SeenIndex.build([pretraining_index.get_hashes(), hash_pairs(pairs + dictionary, context.languages)])
    return RoundData(pairs, dictionary, drop_rows(dev, seen_index.find_seen_rows(dev, context.languages)), seen_index)


def load_corpora(directory: Path) -> dict[Side, Corpus]:
    return {side: Corpus(directory / side) for side in SIDES}


def load_validation_sentences(directory: Path, model: ModelBundle, count: int) -> dict[Side, list[TokenIds]]:
    return {
        side: model.encode_truncated(sample_evenly(list(load_lines(directory / get_validation_file_name(side))), count))
        for side in SIDES
    }


def save_scoring_data(context: StepContext, seen_index: SeenIndex) -> None:
    """Save the dictionary and `seen_index` beside a model, so that `gate` can score it without its project."""
    seen_index.save(context.output_directory)
    dictionary = sorted(set(load_corpus_pairs(context.inputs["dictionary"])))
    save_pairs(context.output_directory / DICTIONARY_FILE, dictionary)
