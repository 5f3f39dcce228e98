"""The `dp-bpe` step: learn the vocabulary, and encode each language's text as token ids."""

__lazy_modules__ = [
    "frugalmt.subwords.bpe",
    "frugalmt.subwords.corpus",
    "frugalmt.subwords.dp_bpe",
    "frugalmt.text.pretokens",
]

import json
import math
import shutil
from collections import Counter
from itertools import islice

from frugalmt.engine.step import Step, StepContext, StepMetadata
from frugalmt.errors import InputError
from frugalmt.project.corpora import load_corpus_pairs
from frugalmt.steps.prepare import (
    COUNTS_FILE,
    DATA_FILE,
    get_text_file_name,
    get_validation_file_name,
    map_sides_in_threads,
)
from frugalmt.subwords.bpe import learn_bpe
from frugalmt.subwords.config import SubwordConfig
from frugalmt.subwords.corpus import Corpus, write_corpus
from frugalmt.subwords.dp_bpe import Segmenter, preserve_dictionary_words
from frugalmt.text.dictionary import filter_single_word_entries, find_spellings
from frugalmt.text.lines import iterate_chunks, load_lines
from frugalmt.text.pairs import SIDES, Pair, Side, save_pairs
from frugalmt.text.pretokens import count_pretokens
from frugalmt.text.scripts import is_unspaced

# The dictionary's word pairs that occur in the text, as the text spells them.
ENTRIES_FILE = "entries.gz"


def encode_corpora(context: StepContext, settings: tuple[SubwordConfig, int]) -> StepMetadata:
    config, max_tokens = settings
    text_directory = context.get_directory("prepare")
    line_counts = json.loads((text_directory / COUNTS_FILE).read_bytes())
    entries = filter_single_word_entries(sorted(set(load_corpus_pairs(context.inputs["dictionary"]))))

    def count_sample(side: Side) -> Counter[str]:
        lines = load_lines(text_directory / get_text_file_name(side))
        return count_pretokens(islice(lines, 0, None, math.ceil(line_counts[side] / config.sample)))

    samples, spellings = map_sides_in_threads(count_sample), {}
    for side in SIDES:
        # A word that the text lacks would get a token that is never trained.
        words = {entry.get_side(side) for entry in entries}
        spellings[side] = find_spellings(samples[side], words, context.languages.get_code(side))
    # Only a space-delimited word can be preserved as one token.
    preserved_words = [word for side in SIDES for word in spellings[side].values() if not is_unspaced([word])]
    bpe = learn_bpe(samples["source"] + samples["target"], config.vocabulary)
    vocabulary = preserve_dictionary_words(bpe, preserved_words if config.preserve_dictionary else [])
    del samples
    vocabulary.save(context.output_directory)
    entries_in_text = [entry for entry in entries if all(entry.get_side(side) in spellings[side] for side in SIDES)]
    save_pairs(
        context.output_directory / ENTRIES_FILE,
        (Pair(*(spellings[side][entry.get_side(side)] for side in SIDES)) for entry in entries_in_text),
    )
    segmenter = Segmenter(vocabulary)
    metadata: StepMetadata = {
        "vocabulary": len(vocabulary),
        "rare_words": len(segmenter.rare_token_ids),
        "entries_in_text": len(entries_in_text),
    }

    def encode_side(side: Side) -> dict[str, int]:
        lines = load_lines(text_directory / get_text_file_name(side))
        sentences = map(segmenter.segment_sentences, iterate_chunks(lines, 100_000))
        too_long_count = write_corpus(context.output_directory / side, sentences, len(vocabulary), max_tokens)
        corpus = Corpus(context.output_directory / side)
        if not len(corpus):
            language = context.languages.get_code(side)
            raise InputError(f"Every {language} line is over {max_tokens} tokens. Put one sentence on each line.")
        shutil.copy(text_directory / get_validation_file_name(side), context.output_directory)
        return {"sentences": len(corpus), "tokens": int(corpus.counts.sum()), "too_long": too_long_count}

    metadata.update(map_sides_in_threads(encode_side).items())
    data = json.loads((text_directory / DATA_FILE).read_bytes()) | {"dictionary": context.input_digests["dictionary"]}
    (context.output_directory / DATA_FILE).write_text(json.dumps(data))
    return metadata


STEP = Step(
    "dp-bpe",
    "Learn dictionary-preserving subwords, and encode the text",
    version=4,
    list_inputs=lambda run: ("prepare", "dictionary"),
    get_settings=lambda run: (run.config.subwords, run.config.model.max_tokens),
    compute=encode_corpora,
)
