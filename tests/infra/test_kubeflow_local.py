"""Run the compiled pipelines with Kubeflow's local runner."""

import pytest
import yaml
from kfp import components, dsl, local
from support.kubeflow_backend import deduplicate_components
from support.servers import ROOT, put_translated_batch_in_inbox

import frugalmt
from frugalmt.campaign.learning_curves import load_simulated_runs
from frugalmt.storage.store import open_store
from pipelines.cluster import ClusterConfig
from pipelines.generate import compile_to_yaml
from pipelines.kubeflow import PipelineBuilder


def load_as_backend(name, gpu_count=0):
    """Return the compiled pipeline after the backend's deduplication of its components."""
    cluster = ClusterConfig.load().model_copy(update={"cpus": 1, "retries": 0, "gpus": gpu_count})
    spec, platform_spec = yaml.safe_load_all(compile_to_yaml(PipelineBuilder(cluster).build_pipeline(name)))
    return components.load_component_from_text(yaml.safe_dump_all([deduplicate_components(spec), platform_spec]))


@pytest.fixture(autouse=True)
def output_directory(tmp_path):
    local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root=str(tmp_path / "outputs"))
    return tmp_path / "outputs"


def get_chrf_scores(scores):
    return {direction: metrics["chrf"] for direction, metrics in scores.items()}


def test_four_pipelines_run_in_sequence(pretrain_parameters, command_line_scores, output_directory, bucket, tmp_path):
    project = pretrain_parameters["project"]
    pretrained_scores, tuned_scores = command_line_scores
    load_as_backend("pretrain")(**pretrain_parameters)
    # `status` never trains, so a model proves that the GPU branch ran.
    baseline = frugalmt.status(project).model.folder
    assert frugalmt.evaluate(project) == pretrained_scores

    put_translated_batch_in_inbox(project, tmp_path)
    load_as_backend("round")(project=project)
    assert get_chrf_scores(frugalmt.status(project).model.scores["test"]) == get_chrf_scores(tuned_scores)
    assert open_store(project).list_keys("outbox") == ["outbox/batch-002.xlsx"]
    (page,) = output_directory.glob("frugalmt-round-*/**/page")
    assert f"{tuned_scores['en-kn']['chrf']:.1f}" in page.read_text()
    assert '"en-kn.chrf"' in page.with_name("executor_output.json").read_text()

    load_as_backend("simulate")(
        project=project, oracle=f"{bucket}/data/pool.kn", strategies=["random", "ngram-overlap"], rounds=1, words=200
    )
    runs = load_simulated_runs(open_store(project))
    assert sorted((run.strategy, len(run.points)) for run in runs) == [("ngram-overlap", 2), ("random", 2)]

    regression = load_as_backend("regression")
    regression(candidate=project, baseline=baseline, test=pretrain_parameters["dev"])
    with pytest.raises(RuntimeError, match="require"):
        regression(candidate=baseline, baseline=project, test=pretrain_parameters["dev"])
    assert sorted("REGRESSED" in path.read_text() for path in output_directory.glob("**/summary")) == [False, True]


def test_base_model_scores_as_in_a_local_run(base_model_parameters, base_model_project, tmp_path):
    project = base_model_parameters["project"]
    load_as_backend("pretrain")(**base_model_parameters)
    put_translated_batch_in_inbox(project, tmp_path)
    load_as_backend("round")(project=project)
    assert frugalmt.status(project).model.scores == frugalmt.status(base_model_project).model.scores


def test_gpu_task_without_gpu_fails_before_training(project, task, monkeypatch, capfd):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(RuntimeError):
        load_as_backend("simulate", gpu_count=1)(project=str(project), oracle=str(task / "pool.kn"))
    assert "allocated 1 GPU(s)" in capfd.readouterr().out
    assert open_store(project).list_keys("steps") == []


def test_compiled_component_runs_in_user_pipeline(project):
    component = components.load_component_from_file(ROOT / "components/compiled/dp-bpe.yaml")

    @dsl.pipeline
    def user_pipeline(address: str) -> str:
        return component(project=address).output

    assert user_pipeline(address=str(project)).output == "ran"
    assert frugalmt.step(project, "dp-bpe").status == "cached"
