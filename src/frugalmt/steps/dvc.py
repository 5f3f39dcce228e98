"""The two graphs as a DVC pipeline.

DVC deletes a stage's outputs before it runs, so the project is never one. Each step only appends to a receipt
file. A receipt therefore changes whenever its stage runs, and DVC, which cannot inspect the project, runs the next.
"""

import os
from pathlib import Path
from typing import Any

import yaml

from frugalmt.campaign.project import CampaignProject
from frugalmt.errors import InputError
from frugalmt.evaluation.results import SCORE_NAMES
from frugalmt.formats.in_memory import is_in_memory_name
from frugalmt.steps.graph import GRAPHS
from frugalmt.storage.store import is_s3

_HEADER = "# Written by `frugalmt export --format dvc`. Edit params.yaml; docs/dvc.md explains both.\n"
_UNCACHED = {"cache": False}


def build_dvc_params(project: CampaignProject, directory: Path) -> dict[str, Any]:
    """Return the parameters that recreate `project`, with paths relative to `directory`."""

    def get_relative_address(address: str) -> str:
        if is_in_memory_name(address):
            raise InputError(
                f"DVC needs files, but the project was created from {address}. Run `init --update` with files."
            )
        return address if is_s3(address) else Path(os.path.relpath(address, directory)).as_posix()

    files: dict[str, list[str]] = {}
    for file in project.data:
        if file["files"] and not file["added"] and file["role"] != "base-model":  # That is in the settings.
            files.setdefault(file["role"], []).extend(map(get_relative_address, file["files"]))
    return {
        "project": get_relative_address(project.store.get_address()),
        "init": {"source": project.languages.source, "target": project.languages.target, **files},
        "settings": project.load_saved_settings(),
    }


def build_dvc_files(params: dict[str, Any]) -> dict[str, str]:
    data_files = [
        f"${{init.{role}[{index}]}}"
        for role, files in params["init"].items()
        if isinstance(files, list)
        for index in range(len(files))
    ]
    init_command = 'init "${project}" --update --params params.yaml ${init}'
    stages = {"init": _build_stage(init_command, "init", data_files) | {"params": ["settings"]}}
    previous_steps = ["init"]
    for graph, levels in GRAPHS.items():
        for level in levels:
            for step in level:
                command = f'step "${{project}}" {step.name} --run dvc-{graph}'
                stages[step.name] = {
                    "desc": step.summary,
                    **_build_stage(command, step.name, list(map(_get_receipt_name, previous_steps))),
                }
            previous_steps = [step.name for step in level]
    # DVC cannot detect new translations. Without any, a round takes seconds.
    stages["ingest"]["always_changed"] = True
    final_receipts = list(map(_get_receipt_name, previous_steps))
    stages["export"] = {
        "cmd": 'frugalmt export "${project}" --format ctranslate2 --out model',
        "deps": final_receipts,
        "outs": ["model"],
    }
    stages["report"] = {
        # DVC would join all rows of the curve, simulated or not, into one line.
        "cmd": 'frugalmt report "${project}" --no-simulations --out report.html --metrics metrics.json'
        " --curve curve.csv",
        "deps": list(final_receipts),
        "outs": ["report.html", {"metrics.json": dict(_UNCACHED)}, {"curve.csv": dict(_UNCACHED)}],
    }
    plots = [_build_plot("chrf"), _build_plot("bleu")]
    pipeline = {"stages": stages, "metrics": ["metrics.json"], "plots": plots}
    return {
        "dvc.yaml": _HEADER + yaml.safe_dump(pipeline, sort_keys=False, width=120),
        "params.yaml": yaml.safe_dump(params, sort_keys=False, allow_unicode=True),
    }


def _build_plot(score: str) -> dict[str, Any]:
    axes = {"x": "words", "y": {"curve.csv": [f"{score}_to_target", f"{score}_to_source"]}}
    return {f"{SCORE_NAMES[score]} against words paid": axes}


def _build_stage(command: str, name: str, dependencies: list[str]) -> dict[str, Any]:
    # A persistent output also keeps the stage out of DVC's run cache.
    outputs = [{_get_receipt_name(name): {"persist": True}}]
    return {"cmd": f"frugalmt {command} --json >> {_get_receipt_name(name)}", "deps": dependencies, "outs": outputs}


def _get_receipt_name(name: str) -> str:
    return f".{name}.receipt"
