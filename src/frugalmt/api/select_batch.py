"""The `select` command."""

__lazy_modules__ = [
    "frugalmt.campaign.batch_files",
    "frugalmt.steps.execution",
    "frugalmt.steps.rank_pool",
    "frugalmt.steps.ranking_request",
]

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from frugalmt.campaign.batch_files import check_replaceable, write_to_address, write_to_outbox
from frugalmt.campaign.batch_issuing import BatchRequest, find_retried_batch
from frugalmt.campaign.events import BatchIssued, IssuedRow
from frugalmt.campaign.project import CampaignProject
from frugalmt.campaign.state import CampaignState
from frugalmt.campaign.status import BatchSummary, summarize_batch
from frugalmt.campaign.translators import UNASSIGNED, list_translators, resolve_names
from frugalmt.engine.step_statistics import StepStatistics
from frugalmt.errors import InputError
from frugalmt.formats.in_memory import TextInputs
from frugalmt.selection.budget import BatchSize
from frugalmt.selection.custom_strategy import CustomStrategy, StrategyFunction, resolve_strategy
from frugalmt.settings import Overrides
from frugalmt.steps.execution import open_local_run, require_current_model
from frugalmt.steps.rank_pool import list_model_inputs
from frugalmt.steps.ranking_request import RankingRequest
from frugalmt.storage.serialization import get_timestamp
from frugalmt.storage.store import Address
from frugalmt.storage.user_files import resolve_address


@dataclass
class TranslatorShare:
    name: str
    sentences: int
    words: int
    cost: float | None
    file: str | None  # None in a dry run.


@dataclass
class ExportedBatch(BatchSummary):
    files: list[str]
    note: str
    removed_files: list[str] = field(default_factory=list)  # Earlier, untranslated files that contained the same rows.
    translators: list[TranslatorShare] = field(default_factory=list)
    dry_run: bool = False
    rows: list[IssuedRow] = field(default_factory=list)  # Only in a dry run.


def select(
    project: Address,
    *,
    words: int | None = None,
    sentences: int | None = None,
    strategy: str | StrategyFunction | None = None,
    for_documents: TextInputs | None = None,
    out: Address | None = None,
    split: int | None = None,
    translators: str | Iterable[str] = (),
    drafts: bool = False,
    new: bool = False,
    dry_run: bool = False,
    settings: Overrides | None = None,
) -> ExportedBatch:
    """Select a batch of sentences to translate, and write it to `out` or else to the project's outbox.

    An identical request, `out` and `split` included, returns the same batch until an import, unless `new` is set.
    Each of `translators` gets a file with an equal share of the words. `dry_run` returns the batch's rows, and
    records and writes nothing. `for_documents` ranks the pool by the text that the model must translate.
    """
    size = BatchSize.from_arguments(words, sentences)
    resolved = None if strategy is None else resolve_strategy(strategy)
    # A custom strategy scores the candidates of `random`, and is never a setting.
    strategy_name = "random" if isinstance(resolved, CustomStrategy) else resolved
    campaign_project = open_with_batch_options(project, settings, split, drafts, strategy_name)
    if not campaign_project.get_refs("pool"):
        raise InputError(
            f"{project} has no pool to select from. Add sentences or documents with `frugalmt add --pool`."
        )
    config = campaign_project.config.batch
    file_options: dict[str, str | int] = {
        "out": resolve_address(out) if out else f"outbox/*.{config.format}",
        "split": config.split,
        "drafts": config.drafts,
    }
    campaign = campaign_project.ledger.read()
    names = resolve_names(campaign, translators, "--translators")
    if names and split is not None:
        raise InputError("--split and --translators both divide the batch. Give only one of them.")
    ranking = RankingRequest.from_arguments(campaign_project, resolved, for_documents)
    request = BatchRequest(size, new, file_options, tuple(names), dry_run, ranking.serialize_options())
    if out:
        retried_batch = find_retried_batch(campaign, request, campaign_project.config.selection.strategy)
        retried_ids = {row["id"] for row in retried_batch["rows"]} if retried_batch else set()
        check_replaceable(campaign_project, out, names, retried_ids)
    if config.drafts:
        require_current_model(campaign_project)
    if dry_run:
        return _preview_batch(campaign_project, request, ranking)
    event, note = _run_select_step(campaign_project, request, ranking)
    return write_batch_files(campaign_project, event["batch"], out, note)


def _preview_batch(project: CampaignProject, request: BatchRequest, ranking: "RankingRequest") -> ExportedBatch:
    event, note = _run_select_step(project, request, ranking)
    event.setdefault("time", get_timestamp())
    preview = CampaignState()
    preview.apply(event)
    return ExportedBatch(
        **vars(summarize_batch(project, preview, event["batch"])),
        files=[],
        note=note,
        translators=_list_shares(project, preview, event["rows"], dict.fromkeys(list_translators(preview))),
        dry_run=True,
        rows=event["rows"],
    )


def _run_select_step(
    project: CampaignProject, request: BatchRequest, ranking: "RankingRequest"
) -> tuple[BatchIssued, str]:
    strategy = project.config.selection.strategy
    step_metadata = StepStatistics()
    if not find_retried_batch(project.ledger.read(), request, strategy):
        with open_local_run(project, "round", request) as base_runner:
            runner = ranking.prepare_runner(base_runner)
            if request.dry_run and list_model_inputs(runner.run):
                require_current_model(project)  # The step would pretrain a model, and record it.
            step_metadata = runner.run_step("select").about
    batch = step_metadata.get("batch")
    if event := project.ledger.read().batches[batch] if batch else step_metadata.get("event"):
        limit_reason = step_metadata["limited"]
        return event, limit_reason and f"It is smaller than asked, as {limit_reason}."
    # Another process may have made the same request concurrently.
    if retried_batch := find_retried_batch(project.ledger.read(), request, strategy):
        hint = "--new selects another, and `batch export` writes this one again."
        return retried_batch, f"This request was made before, so this is the same batch. {hint}"
    raise InputError(f"No batch was issued: {step_metadata.get('limited') or 'the budget changed meanwhile'}.")


def open_with_batch_options(
    project: Address, settings: Overrides | None, split: int | None, drafts: bool, strategy: str | None = None
) -> CampaignProject:
    options = {"batch.split": split, "batch.drafts": drafts or None, "selection.strategy": strategy}
    overrides = {key: value for key, value in options.items() if value is not None}
    return CampaignProject(project, {**(settings or {}), **overrides})


def write_batch_files(
    project: CampaignProject, number: int, out: Address | None, note: str, row_ids: Iterable[str] | None = None
) -> ExportedBatch:
    """Write `row_ids`, which default to the outstanding rows of batch `number`."""
    campaign = project.ledger.read()
    rows = [campaign.issued[row] for row in row_ids or campaign.get_outstanding_ids(number)]
    files = write_to_address(project, number, out, rows) if out else write_to_outbox(project, number, rows)
    return ExportedBatch(
        **vars(summarize_batch(project, campaign, number)),
        files=files.written,
        note=note,
        removed_files=files.removed,
        translators=_list_shares(project, campaign, rows, dict(zip(files.translators, files.written, strict=False))),
    )


def _list_shares(
    project: CampaignProject, campaign: CampaignState, rows: Sequence[IssuedRow], files: Mapping[str, str | None]
) -> list[TranslatorShare]:
    """Return the share of `rows` of each translator in `files`."""
    shares = []
    for name, file in files.items():
        word_counts = [row["words"] for row in rows if campaign.get_translator(row["id"]) == name]
        cost = project.config.budget.compute_cost(sum(word_counts))
        shares.append(TranslatorShare(name or UNASSIGNED, len(word_counts), sum(word_counts), cost, file))
    return shares
