"""The `evaluate`, `gate`, `promote`, `report` and `export` commands."""

__lazy_modules__ = [
    "frugalmt.api.gate",
    "frugalmt.evaluation.baselines",
    "frugalmt.reporting.gate_files",
]

from argparse import ArgumentParser
from typing import Any

import frugalmt
from frugalmt.api.gate import GateResult
from frugalmt.cli.command import Command, add_list_option, add_project_argument, defer_api_function
from frugalmt.cli.formatting import format_table, join_lines
from frugalmt.errors import InputError
from frugalmt.evaluation.baselines import BASELINE_DESCRIPTIONS
from frugalmt.evaluation.exclusion import format_exclusion_note
from frugalmt.evaluation.results import SCORE_NAMES, Assessment
from frugalmt.reporting.gate_files import (
    CHANGE_HEADER,
    MINIMUM_HEADER,
    format_change_cells,
    format_minimum_cells,
    format_verdict,
)


def _add_evaluate_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", metavar="PROJECT", help="score this project's current model")
    parser.add_argument("--on", choices=("dev", "test"), help="the project's set (default: test, if there is one)")
    parser.add_argument("--hypotheses", metavar="FILE", help="score this file instead of a project")
    parser.add_argument("--references", metavar="FILE", help="the references for --hypotheses")
    parser.add_argument("--sources", metavar="FILE", help="the source text, for more baselines and error counts")
    parser.add_argument("--dictionary", metavar="FILE", help="a table of word pairs, for dictionary F1")
    parser.add_argument(
        "--side", choices=("source", "target"), help="the dictionary column in the output language; source is first"
    )


def _run_evaluate(project: str | None, on: str | None, settings: dict[str, object], **files: Any) -> object:
    file_arguments = {name: value for name, value in files.items() if value}
    if project and not file_arguments:
        return frugalmt.evaluate(project, on=on, settings=settings)
    if project or on or settings or not {"hypotheses", "references"} <= file_arguments.keys():
        raise InputError("Give either a project, or --hypotheses and --references.")
    return frugalmt.evaluate_files(**file_arguments)


def _format_evaluation(result: Any) -> str:
    if "signatures" in result:
        return _format_assessment("Translations", result)
    tables = [_format_assessment(f"{direction} on {scores['set']}", scores) for direction, scores in result.items()]
    return "\n\n".join([*tables, "Scores measure the model alone, without the translation memory or the glossary."])


def _format_assessment(title: str, scores: Assessment) -> str:
    names = [name for name in SCORE_NAMES if name in scores["intervals"]]
    values: Any = scores
    intervals = {name: f"{low:.1f} to {high:.1f}" for name, (low, high) in scores["intervals"].items()}
    rows = [["model", *(f"{values[name]:.1f} ({intervals[name]})" for name in names)]]
    for baseline, baseline_scores in scores["floors"].items():
        rows.append([BASELINE_DESCRIPTIONS[baseline], *(f"{baseline_scores[name]:.1f}" for name in names)])
    return join_lines(
        f"{title}: {scores['sentences']:,} sentences, with 95% intervals",
        format_exclusion_note(scores.get("excluded_sentences", 0), scores["sentences"]),
        format_table(("", *(SCORE_NAMES[name] for name in names)), rows),
        scores["dictionary_f1"] is not None
        and f"Dictionary precision {scores['dictionary_precision']:.1f}, recall {scores['dictionary_recall']:.1f}.",
        scores["verdict"],
        "Output errors: "
        + ", ".join(f"{count:,} {error_type.replace('_', ' ')}" for error_type, count in scores["faults"].items()),
        *(f"{SCORE_NAMES[name]} signature: {signature}" for name, signature in scores["signatures"].items()),
    )


def _add_gate_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("candidate", metavar="CANDIDATE", help="a project, or a model directory")
    parser.add_argument("--baseline", help="a project, a model directory, or the scores.json of an earlier gate")
    parser.add_argument("--min-chrf", type=float, metavar="SCORE", help="fail below this chrF++ in any direction")
    add_list_option(parser, "--test", "SRC TGT, or one file with both sides", required=True)
    parser.add_argument("--dictionary", metavar="FILE", help="for dictionary F1 (default: the models' own)")
    parser.add_argument("--out", metavar="DIRECTORY", help="for gate.json, junit.xml, summary.md and scores.json")


def _format_gate(result: GateResult) -> str:
    return join_lines(
        result.minimums and format_table(MINIMUM_HEADER, list(map(format_minimum_cells, result.minimums))),
        result.changes and format_table(CHANGE_HEADER, list(map(format_change_cells, result.changes))),
        format_verdict(result.changes, result.sentences, result.excluded_sentences, result.minimums),
        *(f"Wrote {file}" for file in result.files),
    )


def _add_promote_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("model", metavar="MODEL", help="a name that `status` lists, `previous` or `pretrained`")


def _add_report_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--out", metavar="FILE", help="the page to write (default: report.html in the project)")
    parser.add_argument("--metrics", metavar="FILE", help="also write the scores and spending as JSON")
    parser.add_argument("--curve", metavar="FILE", help="also write the real and simulated learning curves as CSV")
    parser.add_argument("--no-simulations", action="store_true", help="omit simulated runs from the page and the curve")


def _add_export_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--format", required=True, help="transformers, ctranslate2, tmx or dvc")
    parser.add_argument("--out", required=True, metavar="PATH", help="a directory, or for tmx a file")


COMMANDS = {
    "evaluate": Command(
        "Score a project's model, or a file of translations", _add_evaluate_arguments, _run_evaluate, _format_evaluation
    ),
    "gate": Command(
        "Fail if a model is worse than a baseline or a minimum score",
        _add_gate_arguments,
        defer_api_function("gate"),
        _format_gate,
        lambda result: int(not result.passed),
    ),
    "promote": Command(
        "Set the current model, or roll it back",
        _add_promote_arguments,
        defer_api_function("promote"),
        lambda model: f"The project's model is now {model.name}: {model.folder}",
    ),
    "report": Command(
        "Write an HTML page with scores, cost and a forecast",
        _add_report_arguments,
        defer_api_function("report"),
        lambda report: f"Wrote {report.file}",
    ),
    "export": Command(
        "Export the model, the translations or DVC files",
        _add_export_arguments,
        defer_api_function("export"),
        lambda exported: join_lines(*(f"Wrote {file}" for file in exported.files)),
    ),
}
