"""Running steps: resolve the inputs, look up the key, compute and publish. Every workflow engine runs this code."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, cast

from frugalmt.campaign.project import CampaignProject
from frugalmt.engine.distributed_workers import dispatch_step
from frugalmt.engine.metrics import MetricsReporter
from frugalmt.engine.run import Run
from frugalmt.engine.session import open_store_session
from frugalmt.engine.step import Step, StepContext, StepResult
from frugalmt.engine.step_statistics import StepStatistics
from frugalmt.storage.artifacts import ArtifactRef, Manifest, find_manifest, publish_artifact

log = logging.getLogger(__name__)

OUTPUTS_DIRECTORY = "steps"

StepInputs = Mapping[str, list[ArtifactRef]]


class OutputMissing(Exception):
    """A step's output does not exist, and the runner's mode forbids computing it."""


@dataclass
class Runner:
    """Implements `StepResolver` for the steps in `steps`."""

    project: CampaignProject
    run: Run
    steps: Mapping[str, Step[Any]]
    mode: Literal["compute", "cpu-only", "read-only"] = "compute"
    results: dict[str, StepResult] = field(default_factory=dict)
    visited_prefixes: set[str] = field(default_factory=set)  # The prefixes searched for a manifest.

    def get_refs(self, name: str) -> list[ArtifactRef]:
        if name in self.run.inputs:
            return self.run.inputs[name]
        output = self.run_step(name).output
        return [output] if output else []

    def get_directories(self, name: str) -> list[Path]:
        return [self.project.store.download(ref["folder"]) for ref in self.get_refs(name)]

    def override_inputs(self, inputs: StepInputs) -> "Runner":
        return replace(self, run=replace(self.run, inputs={**self.run.inputs, **inputs}), results={})

    def run_step(self, name: str) -> StepResult:
        if name in self.results:
            return self.results[name]
        step = self.steps[name]
        is_computed = name not in self.run.inputs and step.is_needed(self.run)
        inputs = {source: self.get_refs(source) for source in step.list_inputs(self.run)} if is_computed else {}
        metrics = MetricsReporter(self.project, name, enabled=self.mode != "read-only")
        start_time = time.perf_counter()
        with metrics.track_step(OutputMissing):
            result = self._get_output(step, inputs, metrics) if is_computed else self._get_substitute(step)
            self.results[name] = result
            if step.commit and self.mode != "read-only":
                result.about = result.about | cast(StepStatistics, step.commit(self))
                if result.about.get("changed"):
                    result.status = "ran"
        result.seconds = time.perf_counter() - start_time
        if result.status == "ran" and step.compute:
            log.info("%s: done in %.0f s", name, result.seconds)
        return result

    def _get_substitute(self, step: Step[Any]) -> StepResult:
        """Return the result of a step whose output the run supplies, or that is not needed."""
        if step.name in self.run.inputs:
            return StepResult(step.name, "cached", output=next(iter(self.run.inputs[step.name]), None))
        output = self.get_refs(step.fallback_input)[0] if step.fallback_input else None
        return StepResult(step.name, "skipped", output=output)

    def _get_output(self, step: Step[Any], inputs: StepInputs, metrics: MetricsReporter) -> StepResult:
        if step.compute is None:
            metrics.report_start()
            return StepResult(step.name, "skipped")
        store, settings = self.project.store, step.get_settings(self.run) if step.get_settings else None
        digests = {name: [ref["digest"] for ref in refs] for name, refs in inputs.items()}
        prefix = f"{OUTPUTS_DIRECTORY}/{step.name}/{step.compute_key(digests, settings)}"
        self.visited_prefixes.add(prefix)
        if manifest := find_manifest(store, prefix):
            return _build_result(step.name, "cached", manifest)
        if self.mode == "read-only" or (self.mode == "cpu-only" and step.needs_gpu and step.needs_gpu(self.run)):
            raise OutputMissing(step.name)
        metrics.report_start()
        log.info("%s: %s", step.name, step.summary[0].lower() + step.summary[1:])
        start_time, start_cpu_time = time.perf_counter(), time.process_time()
        directories = {name: [store.download(ref["folder"]) for ref in refs] for name, refs in inputs.items()}
        parents = [ref for refs in inputs.values() for ref in refs if ref["folder"].startswith(OUTPUTS_DIRECTORY)]
        with (
            store.open_scratch_directory() as scratch,
            open_store_session(store, f"{prefix}/checkpoints", self.run.config.checkpoint_seconds, metrics) as session,
        ):
            context = StepContext(directories, digests, scratch / "out", self.project.languages, session)
            context.output_directory.mkdir()
            if step.is_distributed:
                session.process_group = dispatch_step(step.name, self.run, context)
            metadata = step.compute(context, settings)
            metadata |= {
                "seconds": time.perf_counter() - start_time,
                "cpu_seconds": time.process_time() - start_cpu_time,
            }
            manifest = publish_artifact(store, prefix, context.output_directory, metadata, parents)
        store.delete(f"{prefix}/checkpoints")
        return _build_result(step.name, "ran", manifest)


def _build_result(name: str, status: Literal["ran", "cached"], manifest: Manifest) -> StepResult:
    return StepResult(name, status, output=manifest["output"], about=cast(StepStatistics, manifest["about"]))
