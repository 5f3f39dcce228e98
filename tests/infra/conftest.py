"""Real servers on loopback, with dummy keys. `install-tools` installs them."""

import json
import os
from pathlib import Path

import pytest
from support.base_models import QUICK_ROUND_SETTINGS
from support.browser import launch_browser
from support.image import CONTAINERS_CONF, build_base_image
from support.servers import create_bucket, put_translated_batch_in_inbox, start_minio

import frugalmt
from frugalmt.storage.user_files import write_file


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """The client environment of a MinIO server."""
    with start_minio(tmp_path_factory.mktemp("minio")) as environment:
        yield environment


@pytest.fixture
def bucket(minio, monkeypatch):
    return create_bucket(minio, monkeypatch)


@pytest.fixture
def pretrain_parameters(bucket, task):
    """Parameters of the pretrain pipeline, with the task's files uploaded to the bucket."""
    for path in task.directory.iterdir():
        write_file(f"{bucket}/data/{path.name}", path.read_bytes())
    data = f"{bucket}/data"
    return {
        "project": f"{bucket}/project",
        "pool": f"{data}/pool.en",
        "mono_target": f"{data}/mono.kn",
        "dictionary": f"{data}/dictionary.tsv",
        "dev": f"{data}/dev.en {data}/dev.kn",
        "test": f"{data}/test.en {data}/test.kn",
        "preset": "tiny",
    }


@pytest.fixture
def base_model_parameters(pretrain_parameters, nllb, bucket):
    for path in nllb.iterdir():
        write_file(f"{bucket}/nllb/{path.name}", path.read_bytes())
    settings = " ".join(f"{key}={value}" for key, value in QUICK_ROUND_SETTINGS.items())
    return pretrain_parameters | {"base_model": f"{bucket}/nllb", "settings": settings}


@pytest.fixture(scope="session")
def base_model_project(task, nllb, built_once):
    """The local equivalent of `base_model_parameters`, after a round on 200 sentences. Do not modify it."""

    def run_campaign(directory):
        project = task.create_project(directory / "project", base_model=nllb, settings=QUICK_ROUND_SETTINGS)
        frugalmt.pretrain(project)
        put_translated_batch_in_inbox(project, directory)
        frugalmt.round(project)
        assert "/fine-tune/" in frugalmt.status(project).model.folder

    return built_once("base-model-project", run_campaign) / "project"


@pytest.fixture(scope="session")
def command_line_scores(task, built_once):
    """The scores of a local run with the tiny preset, after pretraining and after a round on 200 sentences."""

    def compute_scores(directory):
        project = task.create_project(directory / "project")
        frugalmt.pretrain(project)
        scores = [frugalmt.evaluate(project)]
        put_translated_batch_in_inbox(project, directory)
        frugalmt.round(project)
        (directory / "scores.json").write_text(json.dumps([*scores, frugalmt.evaluate(project)]))

    before, after = json.loads((built_once("command-line", compute_scores) / "scores.json").read_bytes())
    assert after["en-kn"]["chrf"] > before["en-kn"]["chrf"]
    return before, after


@pytest.fixture(scope="session")
def base_image(built_once, tmp_path_factory):
    """The tag of the images' base. It also configures podman."""
    config_path = tmp_path_factory.mktemp("podman") / "containers.conf"
    config_path.write_text(CONTAINERS_CONF)
    os.environ["CONTAINERS_CONF"] = str(config_path)
    directory = built_once("base-image", lambda directory: (directory / "tag").write_text(build_base_image(directory)))
    return (directory / "tag").read_text()


@pytest.fixture(scope="module")
def browser():
    with launch_browser() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def specs():
    if "FRUGALMT_SPECS" not in os.environ:
        pytest.skip("FRUGALMT_SPECS does not name the directory of Kubeflow's, Argo's and KServe's schemas")
    return Path(os.environ["FRUGALMT_SPECS"])
