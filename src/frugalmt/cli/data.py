"""The `demo`, `init`, `add`, `check` and `gc` commands."""

__lazy_modules__ = [
    "frugalmt.api.check",
    "frugalmt.api.create_project",
    "frugalmt.api.demo",
    "frugalmt.api.garbage_collection",
    "frugalmt.project.corpora",
    "frugalmt.project.overrides",
    "frugalmt.settings",
    "frugalmt.storage.user_files",
]

from argparse import ArgumentParser
from typing import Any

import frugalmt
from frugalmt.api.check import CheckResult, FileSummary
from frugalmt.api.create_project import DataSummary
from frugalmt.api.demo import DemoResult
from frugalmt.api.garbage_collection import GcResult
from frugalmt.cli.command import Command, add_list_option, add_project_argument, defer_api_function
from frugalmt.cli.formatting import format_table, join_lines
from frugalmt.cli.training import format_curve_table
from frugalmt.project.corpora import DataFile
from frugalmt.project.overrides import parse_yaml
from frugalmt.settings import flatten_settings
from frugalmt.storage.user_files import read_file


class _Address(str):
    """A path-like argument, which the API never takes for a sentence."""

    def __fspath__(self) -> str:
        return str(self)


def _mark_addresses(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: list(map(_Address, value)) if isinstance(value, list) else value for name, value in arguments.items()}


def _add_data_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    add_list_option(parser, "--pool", "source text that may be sent for translation: lines, documents or directories")
    add_list_option(parser, "--mono-target", "text in the target language")
    add_list_option(parser, "--mono-source", "more text in the source language")
    add_list_option(parser, "--dictionary", "TSV, CSV, xlsx, Kaikki JSONL, LIFT or TBX")
    add_list_option(parser, "--glossary", "approved terms and names, in any dictionary format")
    for name, description in (
        ("parallel", "existing translations"),
        ("dev", "the dev set, for model selection"),
        ("test", "the test set, for reported scores"),
    ):
        formats = "TSV, CSV, xlsx, TMX, PO, XLIFF, JSONL or Parquet"
        add_list_option(parser, f"--{name}", f"{description}: SRC TGT as lines or USFM, or one {formats} file")


def _add_init_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--source", required=True, metavar="LANG", help="the pool's language, such as en")
    parser.add_argument("--target", required=True, metavar="LANG", help="the language that the pool is translated into")
    _add_data_arguments(parser)
    parser.add_argument(
        "--base-model", metavar="HUB_ID|DIRECTORY", help="start from a pretrained NLLB, M2M-100, T5 or Marian model"
    )
    parser.add_argument("--preset", help="the size: tiny, cpu (default), gpu or paper")
    parser.add_argument("--recipe", help="the method: frugal (default) or paper")
    parser.add_argument("--update", action="store_true", help="if the project exists, replace the roles passed")
    parser.add_argument(
        "--params", metavar="FILE", help="take settings from the `settings` section of a DVC params file"
    )


def _run_init(params: str | None, settings: dict[str, object], **arguments: Any) -> DataSummary:
    params_settings: Any = parse_yaml(read_file(params), params).get("settings") if params else None
    if not isinstance(params_settings or {}, dict):
        raise frugalmt.InputError(f"{params}: `settings` must contain `key: value` lines.")
    return frugalmt.init(
        **_mark_addresses(arguments),
        replace_settings=bool(params),
        settings=flatten_settings(params_settings or {}) | settings,
    )


def _run_add(**arguments: Any) -> DataSummary:
    return frugalmt.add(**_mark_addresses(arguments))


def _describe_origin(file: DataFile) -> str:
    return "split from the parallel text" if "split_from" in file else "drawn from the pool"


def _format_data_summary(summary: DataSummary) -> str:
    rows = [
        (file["role"], file["kept"], file["dropped"], " and ".join(file["files"]) or _describe_origin(file))
        for file in summary.data
        if file["role"] != "base-model"
    ]
    return join_lines(
        format_table(("role", "lines", "blank", "file"), rows) if rows else "The project has all of this already.",
        *([f"\n{summary.base_model.describe()}"] if summary.base_model else []),
        f"\nNext: frugalmt check {summary.project}, or frugalmt status {summary.project}",
    )


def _describe_file(file: FileSummary) -> str:
    name = f"{file.document} in {file.file}" if file.document else file.file
    return f"{name} ({file.note})" if file.note else name


def _format_check(check: CheckResult) -> str:
    dictionary = check.dictionary
    minutes = check.expected_minutes
    header = ("text", "sentences", "words", "duplicates", "in dev or test", "wrong script")
    file_rows = [(file.role, file.sentences, _describe_file(file)) for file in check.files]
    return join_lines(
        format_table(("role", "sentences", "file"), file_rows) + "\n",
        format_table(header, [(name, *counts.values()) for name, counts in check.texts.items()]),
        f"\nDictionary: {dictionary['word_pairs']:,} word pairs and {dictionary['phrases']:,} phrases. "
        f"{dictionary['in_source_text']:,} pairs occur in the source text, {dictionary['in_target_text']:,} in the "
        f"target text, and {dictionary['in_both']:,} in both.",
        *_describe_base_model(check),
        f"Expected time on this machine ({check.device}): about {max(1, minutes['pretrain']):,.0f} min to pretrain, "
        f"and {max(1, minutes['round']):,.0f} min to fine-tune in the next round.",
        "pretrain_stopped" in minutes
        and f"If unsupervised translation does not help these languages, pretraining stops after about "
        f"{max(1, minutes['pretrain_stopped']):,.0f} min.",
        *(f"Warning: {warning}" for warning in check.warnings),
    )


def _describe_base_model(check: CheckResult) -> list[str]:
    if (model := check.base_model) is None:
        return []
    fertilities = ", ".join(
        f"{language} {value:.2f} ({model.tokens_per_word_unextended[language]:.2f} without new subwords)"
        for language, value in model.tokens_per_word.items()
    )
    return [
        f"Base model: {model.family}, for {' and '.join(model.directions)}, with {model.new_tokens:,} new tokens.",
        f"Tokens per word: {fertilities}.",
        f"Expected memory: {model.expected_memory_gb} of {model.total_memory_gb} GB, with the method `{model.method}`.",
    ]


def _add_gc_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--dry-run", action="store_true", help="list what would be removed")


def _format_gc(result: GcResult) -> str:
    verb = "Would remove" if result.dry_run else "Removed"
    return join_lines(*result.removed, f"{verb} {len(result.removed)} directories, {result.bytes / 1e6:,.1f} MB.")


def _format_demo(demo: DemoResult) -> str:
    return join_lines(
        "A small demonstration: English and Galician, with a simulated translator.",
        demo.credit,
        f"\n{format_curve_table(demo.curve)}\n",
        *(
            f"{direction}: {scores['chrf']:.1f} chrF++. Copying scores {scores['floors']['copy']['chrf']:.1f}."
            for direction, scores in demo.scores.items()
        ),
        *(
            f"\n  English  {example.source}\n  Model    {example.translation}\n  Human    {example.reference}"
            for example in demo.examples
        ),
        "\nWhat to do next:",
        f"  echo 'Your changes were saved.' | frugalmt translate {demo.project} --to gl",
        f"  frugalmt report {demo.project}",
        f"  frugalmt select {demo.project} --words 500 --out batch.xlsx",
        "Then start on your own language with docs/tutorial.md.",
    )


COMMANDS = {
    "demo": Command(
        "Run end to end on a small real corpus",
        lambda parser: parser.add_argument("project", nargs="?", default="frugalmt-demo", metavar="PROJECT"),
        defer_api_function("demo"),
        _format_demo,
    ),
    "init": Command(
        "Create a project from your text, translations and dictionary",
        _add_init_arguments,
        _run_init,
        _format_data_summary,
    ),
    "add": Command("Add data to a project", _add_data_arguments, _run_add, _format_data_summary),
    "check": Command(
        "Show data health and the expected run time", add_project_argument, defer_api_function("check"), _format_check
    ),
    "gc": Command("Remove unused step outputs", _add_gc_arguments, defer_api_function("gc"), _format_gc),
}
