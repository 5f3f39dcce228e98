import os
import shutil

# Set before any library reads them. One thread makes every run repeatable.
os.environ |= {
    "OMP_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    "DVC_NO_ANALYTICS": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
}
os.environ.pop("FRUGALMT_PUSHGATEWAY", None)

from pathlib import Path

import pytest


def pytest_configure(config):
    try:
        from hypothesis import settings
    except ImportError:  # The GPU tests run without it.
        return
    settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
    settings.load_profile("seeded")


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """A function that builds a directory once for all pytest workers."""
    from filelock import FileLock

    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def get_directory(name, build):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                shutil.rmtree(root / name, ignore_errors=True)
                (root / name).mkdir()
                build(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return get_directory


@pytest.fixture(scope="session")
def task(built_once):
    from support.language import Task, write_task

    return Task(built_once("task", write_task))


@pytest.fixture(scope="session")
def nllb(built_once):
    """The directory of a small NLLB checkpoint that lacks the task's target language."""
    from support.base_models import pretrain_nllb

    return built_once("nllb", pretrain_nllb)


@pytest.fixture
def project(task, tmp_path):
    """A new project with dev and test sets."""
    return task.create_project(tmp_path / "project")


@pytest.fixture(scope="session")
def trained_once(task, built_once):
    """A project after pretraining and one round on 300 pairs, with a second batch outstanding. Do not modify it."""
    from support.language import build_trained_project

    return built_once("trained", lambda directory: build_trained_project(task, directory)) / "project"


@pytest.fixture
def trained(trained_once, tmp_path):
    return Path(shutil.copytree(trained_once, tmp_path / "trained"))


@pytest.fixture
def cli(capsys):
    from support.cli import run_in_process

    return lambda *arguments: run_in_process(capsys, *arguments)


@pytest.fixture
def real_data():
    if "FRUGALMT_DATA" not in os.environ:
        pytest.skip("FRUGALMT_DATA does not name the directory of real corpora and format samples")
    return Path(os.environ["FRUGALMT_DATA"])
