"""An open project."""

__lazy_modules__ = ["frugalmt.project.config", "frugalmt.project.overrides", "frugalmt.text.sentences"]

import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from frugalmt.errors import InputError
from frugalmt.project.config import Config
from frugalmt.project.corpora import (
    TEXT_ROLES,
    DataFile,
    DocumentRecord,
    Role,
    iterate_document_records,
    load_corpus_pairs,
    sample_corpora,
)
from frugalmt.project.overrides import build_config, parse_yaml
from frugalmt.settings import Overrides
from frugalmt.storage.artifacts import ArtifactRef
from frugalmt.storage.journal import Journal
from frugalmt.storage.serialization import compute_digest, from_json, get_timestamp, to_json
from frugalmt.storage.store import Address, Store, open_store
from frugalmt.text.languages import LanguagePair
from frugalmt.text.pairs import Pair, Side
from frugalmt.text.sample import SAMPLE_LINES, TextSample, sample_pairs
from frugalmt.text.sentences import split_sentences

FORMAT = 2
PROJECT_FILE = "project.json"
CONFIG_FILE = "frugalmt.yaml"


class Project:
    def __init__(self, address: Address, overrides: Overrides | None = None) -> None:
        self.store = open_store(address)
        self.overrides = overrides or {}
        saved = self.store.read(PROJECT_FILE)
        if saved is None:
            raise InputError(f"{address} is not a frugalmt project. Create one with `frugalmt init`.")
        self._saved: dict[str, Any] = from_json(saved, self.store.get_address(PROJECT_FILE))
        if self._saved["format"] > FORMAT:
            raise InputError(f"{address} was made by a newer frugalmt. Upgrade to open it.")
        self.id: str = self._saved["id"]
        self.languages = LanguagePair(**self._saved["languages"])
        self._data_changes = Journal(self.store, "data-changes")
        if overrides:
            self.config  # noqa: B018 - a bad override is an error even where no setting is needed.

    @cached_property
    def config(self) -> Config:
        sentence_count = min(
            sum(file["kept"] for file in self.data if file["role"] in (*roles, "parallel"))
            for roles in TEXT_ROLES.values()
        )
        address = self.store.get_address(CONFIG_FILE)
        return build_config(self.load_saved_settings(), self.overrides, address, sentence_count)

    def load_saved_settings(self) -> Overrides:
        return parse_yaml(self.store.read(CONFIG_FILE) or b"", self.store.get_address(CONFIG_FILE))

    @cached_property
    def data(self) -> list[DataFile]:
        return self._read_data()[1]

    def change_data(self, change: Callable[[list[DataFile]], list[DataFile]]) -> None:
        """Apply `change` to the data files, retrying after a conflict. Each journal entry is a complete list."""
        while True:
            entry_count, previous_data = self._read_data()
            self.data = change(previous_data)
            if self.data == previous_data:
                return
            self.upgrade_format()
            if self._data_changes.append(entry_count + 1, {"data": self.data}):
                return

    def upgrade_format(self) -> None:
        """Store the current `FORMAT` before a journal write, so that an earlier release refuses the project."""
        if self._saved["format"] < FORMAT:
            self.store.write(PROJECT_FILE, to_json(self._saved | {"format": FORMAT}))
            self._saved["format"] = FORMAT

    def get_refs(self, *roles: Role) -> list[ArtifactRef]:
        return [file["content"] for file in self.data if file["role"] in roles]

    def compute_round_data_digest(self) -> str:
        """Return a digest of the data that rounds use without new pretraining."""
        return compute_digest([self.get_refs(role) for role in ("parallel", "dev", "test", "dictionary")])

    def get_directories(self, *roles: Role) -> list[Path]:
        return [self.store.download(ref["folder"]) for ref in self.get_refs(*roles)]

    def iterate_documents(self, file: DataFile) -> Iterator[DocumentRecord]:
        """Yield the documents of `file` in corpus order. A file with one sentence on each line has none."""
        return iterate_document_records(
            self.store.download(file["documents"]["folder"]) if "documents" in file else None
        )

    def has_documents(self, side: Side) -> bool:
        return any("documents" in file and file["role"] in TEXT_ROLES[side] for file in self.data)

    def include_sentences(self, texts: Iterable[str], side: Side) -> Iterator[str]:
        """Yield each of `texts`, and its sentences if documents were split, since the corpus may then hold those."""
        is_split = self.has_documents(side)
        for text in texts:
            yield text
            if is_split and len(sentences := split_sentences(text, self.languages.get_code(side))) > 1:
                yield from sentences

    def load_glossary(self) -> list[Pair]:
        """Return the approved terms. A later file's translations of a term replace an earlier file's."""
        terms: list[Pair] = []
        for directory in self.get_directories("glossary"):
            new_terms = load_corpus_pairs([directory])
            sources = {term.source for term in new_terms}
            terms = [term for term in terms if term.source not in sources] + new_terms
        return terms

    def sample_text(self, side: Side, line_count: int = SAMPLE_LINES) -> TextSample:
        """Return a sample of the smallest sufficient file of `side`, which is the fastest to download."""
        files = [file for file in self.data if file["role"] in TEXT_ROLES[side]]
        if not files:
            return sample_pairs(load_corpus_pairs(self.get_directories("parallel")), line_count)[side]
        smallest = min(files, key=_get_sampling_rank)
        return sample_corpora([self.store.download(smallest["content"]["folder"])], line_count)

    def _read_data(self) -> tuple[int, list[DataFile]]:
        changes = self._data_changes.read_entries()
        return len(changes), [self._saved, *changes][-1]["data"]


def create_project(store: Store, languages: LanguagePair, data: list[DataFile], config: bytes) -> None:
    """Write a new project. `PROJECT_FILE` is written last, which makes creation atomic."""
    store.write(CONFIG_FILE, config)
    identity = {
        "format": FORMAT,
        "id": f"p{secrets.token_hex(3)}",
        "created": get_timestamp(),
        "languages": asdict(languages),
    }
    if not store.create(PROJECT_FILE, to_json({**identity, "data": data})):
        raise InputError(f"{store.get_address()} already holds a project.")


def _get_sampling_rank(file: DataFile) -> tuple[bool, int]:
    return file["kept"] < 1000, abs(file["kept"] - 1000)
