"""The `prepare` step: concatenate each language's text, without blank lines or any dev or test sentence."""

__lazy_modules__ = ["frugalmt.text.match_keys", "multiprocessing.pool"]

import json
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from multiprocessing.pool import ThreadPool

from frugalmt.engine.step import Step, StepContext, StepMetadata
from frugalmt.errors import InputError
from frugalmt.project.corpora import TEXT_ROLES, iterate_corpus_lines, load_corpus_pairs
from frugalmt.text.lines import save_lines
from frugalmt.text.match_keys import pair_with_match_keys
from frugalmt.text.pairs import SIDES, Side

# The digests of the data that an output derives from. Each step copies it, up to the model's metadata.
DATA_FILE = "data.json"
COUNTS_FILE = "counts.json"

_DATA_ROLES = ("pool", "mono-source", "mono-target", "parallel")
# Every 50th sentence is held out for validation, up to a limit.
_VALIDATION_INTERVAL = 50
_MAX_VALIDATION_SENTENCES = 500


def get_text_file_name(side: Side) -> str:
    return f"{side}.gz"


def get_validation_file_name(side: Side) -> str:
    return f"{side}.validation.gz"


def map_sides_in_threads[T](function: Callable[[Side], T]) -> dict[Side, T]:
    """Decompression, pyarrow and tokenizers release the GIL. Unlike an executor, the pool does not delay Ctrl-C."""
    with ThreadPool(len(SIDES)) as pool:
        return dict(zip(SIDES, pool.imap(function, SIDES), strict=True))


def prepare_text(context: StepContext, settings: None) -> StepMetadata:
    held_out = set(iterate_corpus_lines(context.inputs["held-out"]))
    counts = map_sides_in_threads(lambda side: _prepare_side(context, side, held_out))
    data_digests = {role: context.input_digests[role] for role in _DATA_ROLES}
    (context.output_directory / DATA_FILE).write_text(json.dumps(data_digests))
    (context.output_directory / COUNTS_FILE).write_text(json.dumps({side: counts[side]["kept"] for side in SIDES}))
    return {side: dict(counts[side]) for side in SIDES}


def _prepare_side(context: StepContext, side: Side, held_out: set[str]) -> Counter[str]:
    counts: Counter[str] = Counter(kept=0, blank=0, leaked=0)
    language = context.languages.get_code(side)
    validation: list[str] = []
    monolingual = iterate_corpus_lines(directory for role in TEXT_ROLES[side] for directory in context.inputs[role])

    def iterate_training_lines() -> Iterator[str]:
        lines = chain(monolingual, (pair.get_side(side) for pair in load_corpus_pairs(context.inputs["parallel"])))
        for line_number, (line, key) in enumerate(pair_with_match_keys(lines, language), 1):
            if not line:
                counts["blank"] += 1
            elif key in held_out:
                counts["leaked"] += 1
            elif line_number % _VALIDATION_INTERVAL == 0 and len(validation) < _MAX_VALIDATION_SENTENCES:
                validation.append(line)
            else:
                yield line

    counts["kept"] = save_lines(context.output_directory / get_text_file_name(side), iterate_training_lines())
    counts["validation"] = save_lines(context.output_directory / get_validation_file_name(side), validation)
    if not counts["kept"]:
        raise InputError(f"Every {language} sentence is also in the dev or test set. Add other text.")
    return counts


STEP: Step[None] = Step(
    "prepare",
    "Gather each language's text, less any dev or test sentence",
    version=2,
    list_inputs=lambda run: (*_DATA_ROLES, "held-out"),
    compute=prepare_text,
)
