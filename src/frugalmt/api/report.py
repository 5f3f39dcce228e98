"""The `report` command: collecting the report's data, and writing its files."""

__lazy_modules__ = ["frugalmt.evaluation.dictionary_f1"]

import csv
import io
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from frugalmt.campaign.events import ModelJudged, ScoredModel
from frugalmt.campaign.learning_curves import CurvePoint, SimulatedRun, build_project_curve, load_simulated_runs
from frugalmt.campaign.project import CampaignProject
from frugalmt.campaign.status import compute_status
from frugalmt.engine.runner import Runner
from frugalmt.evaluation.dictionary_f1 import DictionaryScorer
from frugalmt.evaluation.exclusion import drop_rows
from frugalmt.evaluation.forecast import Forecast
from frugalmt.evaluation.results import Assessments
from frugalmt.project.corpora import load_corpus_pairs
from frugalmt.reporting.page import ReportData, TranslationSamples, render_report
from frugalmt.settings import Overrides
from frugalmt.steps.evaluate import has_seen_file, read_outputs, read_scores, read_seen_rows
from frugalmt.steps.execution import open_local_run
from frugalmt.steps.judge import build_evaluation_runner, get_reported_set, score_model
from frugalmt.storage.artifacts import ArtifactRef, find_manifest, get_artifact_prefix
from frugalmt.storage.serialization import to_json
from frugalmt.storage.store import Address
from frugalmt.storage.user_files import replace_generated_file
from frugalmt.text.dictionary import get_single_words
from frugalmt.text.languages import LanguagePair
from frugalmt.text.pairs import OUTPUT_SIDES, get_other_side

_SAMPLE_COUNT = 8
_MISSED_WORD_COUNT = 15


@dataclass
class Report:
    file: str
    metrics: dict[str, dict[str, float] | int]  # The scores by direction, and the words translated and outstanding.
    forecast: dict[str, Forecast]
    curve: list[CurvePoint]
    simulations: list[SimulatedRun]


def report(
    project: Address,
    *,
    out: Address | None = None,
    metrics: Address | None = None,
    curve: Address | None = None,
    no_simulations: bool = False,
    settings: Overrides | None = None,
) -> Report:
    """Write an HTML page with the scores, the cost and a forecast. Nothing is trained."""
    campaign_project = CampaignProject(project, settings)
    report_data = _collect_report_data(campaign_project, not no_simulations)
    file = str(out or campaign_project.store.get_address("report.html"))
    replace_generated_file(file, render_report(report_data).encode(), b"<title>frugalmt")
    metric_values: dict[str, dict[str, float] | int] = {
        direction: {name: assessment[name] for name in assessment["intervals"]}  # type: ignore[literal-required]
        for direction, assessment in report_data.scores.items()
    }
    metric_values |= {
        "translated_words": report_data.status.translated_words,
        "outstanding_words": report_data.status.outstanding_words,
    }
    if metrics:
        replace_generated_file(metrics, to_json(metric_values), b'"translated_words"')
    if curve:
        replace_generated_file(curve, _render_curve_csv(report_data, campaign_project.languages), b"chrf_to_target")
    return Report(file, metric_values, report_data.compute_forecasts(), report_data.curve, report_data.simulations)


def _collect_report_data(project: CampaignProject, includes_simulations: bool) -> ReportData:
    campaign = project.ledger.read()
    scores: Assessments = {}
    outputs: dict[str, TranslationSamples] = {}
    excluded_count = 0
    with open_local_run(project, "round") as runner:
        health = runner.run_step("health").about
        set_name = get_reported_set(runner)
        if campaign.model and runner.get_refs(set_name):
            (evaluation,) = build_evaluation_runner(runner, campaign.model).get_directories("evaluate")
            excluded_count = len(read_seen_rows(evaluation, set_name))
            if scores := read_scores(evaluation).get(set_name, {}):
                outputs = _collect_samples(runner, evaluation, set_name)
        # A model that was trained on the entire test set has only a dev score, which is not comparable.
        curve = [
            point
            for point in build_project_curve(project, campaign, partial(_score_on_current_sets, runner))
            if point.set == set_name
        ]
    steps = _collect_step_metadata(project, campaign.model) if campaign.model else {}
    return ReportData(
        status=compute_status(project),
        budget=project.config.budget,
        set_name=set_name,
        scores=scores,
        samples=outputs,
        curve=curve,
        simulations=load_simulated_runs(project.store) if includes_simulations else [],
        health=health,
        steps=steps,
        excluded_count=excluded_count,
    )


def _score_on_current_sets(runner: Runner, event: ModelJudged) -> ScoredModel:
    has_same_sets = (event["dev"], event["test"]) == (runner.run.get_digests("dev"), runner.run.get_digests("test"))
    model = event["current"]["model"]
    # The recorded scores of a model without `SEEN_FILE` may count sentences that it was trained on.
    return event["current"] if has_same_sets and has_seen_file(runner.project, model) else score_model(runner, model)


def _collect_samples(runner: Runner, evaluation: Path, set_name: str) -> dict[str, TranslationSamples]:
    seen_rows = read_seen_rows(evaluation, set_name)
    pairs = drop_rows(load_corpus_pairs(runner.get_directories(set_name)), seen_rows)
    dictionary = load_corpus_pairs(runner.get_directories("dictionary"))
    outputs = read_outputs(evaluation, set_name)
    languages = runner.project.languages
    samples = {}
    for into in outputs:
        sources = [pair.get_side(get_other_side(into)) for pair in pairs]
        hypotheses = drop_rows(outputs[into], seen_rows)
        references = [pair.get_side(into) for pair in pairs]
        rows = list(zip(sources, hypotheses, references, strict=True))
        scorer = DictionaryScorer(references, get_single_words(dictionary, into), languages.get_code(into))
        samples[languages.get_direction(into)] = TranslationSamples(
            source_language=languages.get_code(get_other_side(into)),
            target_language=languages.get_code(into),
            # The rows are evenly spaced, so that the sample does not depend on quality.
            rows=rows[:: max(1, len(rows) // _SAMPLE_COUNT)][:_SAMPLE_COUNT],
            missed_words=scorer.find_most_missed(hypotheses, _MISSED_WORD_COUNT),
        )
    return samples


def _collect_step_metadata(project: CampaignProject, output: ArtifactRef) -> dict[str, Any]:
    """Return the metadata of the step that produced `output` and of its upstream steps, in execution order."""
    manifest = find_manifest(project.store, get_artifact_prefix(output))
    if manifest is None:
        return {}
    upstream = {
        name: metadata for ref in manifest["after"] for name, metadata in _collect_step_metadata(project, ref).items()
    }
    return upstream | {output["folder"].split("/")[1]: manifest["about"]}


def _render_curve_csv(report_data: ReportData, languages: LanguagePair) -> bytes:
    """The project's own rows come first, and have no strategy, seed or setup."""
    text = io.StringIO()
    columns = [(key, into) for key in ("chrf", "bleu") for into in OUTPUT_SIDES]
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["words", *(f"{key}_to_{into}" for key, into in columns), "strategy", "seed", "setup"])
    simulated_curves = [((run.strategy, run.seed, run.setup), run.points) for run in report_data.simulations]
    for labels, points in [(("", "", ""), report_data.curve), *simulated_curves]:
        for point in points:
            scores = (point.scores.get(languages.get_direction(into), {}).get(key) for key, into in columns)
            writer.writerow([point.words, *scores, *labels])
    return text.getvalue().encode()
