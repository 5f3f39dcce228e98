import json
import shutil

import pytest
import yaml
from support.base_models import QUICK_ROUND_SETTINGS
from support.servers import INBOX_KEY, ROOT, put_translated_batch_in_inbox, run_process

import frugalmt
from frugalmt.storage.store import open_store


@pytest.fixture(autouse=True)
def isolated_dvc_config(tmp_path, monkeypatch):
    for name in ("DVC_SITE_CACHE_DIR", "DVC_GLOBAL_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "dvc-home"))
    # Otherwise DVC queries its website for updates.
    (tmp_path / "dvc-home").mkdir()
    (tmp_path / "dvc-home/config").write_text("[core]\ncheck_update = false\nanalytics = false\n")


def test_repro_metrics_plots_push_and_pull_succeed(task, bucket, minio, command_line_scores, tmp_path):
    repository = tmp_path / "repository"

    def run_in_repository(*command):
        return run_process(*command, cwd=repository)

    def commit_all():
        run_in_repository("git", "add", "--all")
        run_in_repository("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "A run")

    def read_metrics():
        return json.loads((repository / "metrics.json").read_bytes())

    shutil.copytree(task.directory, repository / "data")
    shutil.copy(ROOT / "dvc.yaml", repository)
    params = yaml.safe_load((ROOT / "params.yaml").read_bytes()) | {"project": f"{bucket}/project"}
    params["settings"]["preset"] = "tiny"
    (repository / "params.yaml").write_text(yaml.safe_dump(params))
    run_in_repository("git", "init")
    run_in_repository("dvc", "init")
    run_in_repository("dvc", "add", "data")
    run_in_repository("dvc", "remote", "add", "--default", "store", f"{bucket}/dvc")
    run_in_repository("dvc", "remote", "modify", "store", "endpointurl", minio["AWS_ENDPOINT_URL"])
    run_in_repository("dvc", "repro", "init")
    put_translated_batch_in_inbox(params["project"], tmp_path)
    store = open_store(params["project"])
    translated_batch = store.read(INBOX_KEY)
    store.remove(INBOX_KEY)

    run_in_repository("dvc", "repro")
    before, after = (scores["en-kn"]["chrf"] for scores in command_line_scores)
    assert read_metrics()["en-kn"]["chrf"] == before
    commit_all()
    store.write(INBOX_KEY, translated_batch)
    assert "Running stage 'mlm'" not in run_in_repository("dvc", "repro")
    change = json.loads(run_in_repository("dvc", "metrics", "diff", "--json"))["metrics.json"]["en-kn.chrf"]
    assert (change["old"], change["new"]) == (before, after)
    run_in_repository("dvc", "plots", "show")
    assert str(after) in (repository / "dvc_plots/index.html").read_text()

    # Changing or reverting a setting modifies no file that DVC tracks.
    for total_words in (0, None):
        settings = params["settings"] | ({"budget": {"total_words": 0}} if total_words == 0 else {})
        (repository / "params.yaml").write_text(yaml.safe_dump(params | {"settings": settings}))
        assert "Running stage 'dp-bpe'" in run_in_repository("dvc", "repro", "dp-bpe")
        assert frugalmt.status(params["project"]).budget_words == total_words
    for _ in range(2):
        assert "Running stage 'evaluate'" in run_in_repository("dvc", "repro", "evaluate")

    commit_all()
    run_in_repository("dvc", "push")
    run_process("git", "clone", repository, tmp_path / "clone")
    run_process("dvc", "pull", cwd=tmp_path / "clone")
    sentences = task.read_lines("test.en")[:20]
    options = {"to": "kn", "settings": {"decoding.beam": 2}}
    expected = frugalmt.translate(params["project"], sentences, **options)
    assert frugalmt.translate(tmp_path / "clone/model", sentences, **options) == expected


def test_base_model_translates_as_in_a_local_run(task, nllb, base_model_project, tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(task.directory, repository / "data")
    shutil.copytree(nllb, repository / "nllb")
    shutil.copy(ROOT / "dvc.yaml", repository)
    params = yaml.safe_load((ROOT / "params.yaml").read_bytes())
    params["settings"] |= {"preset": "tiny", "base_model": {"name": "nllb"}, **QUICK_ROUND_SETTINGS}
    (repository / "params.yaml").write_text(yaml.safe_dump(params))
    run_process("dvc", "init", "--no-scm", cwd=repository)
    run_process("dvc", "repro", "init", cwd=repository)
    put_translated_batch_in_inbox(repository / params["project"], tmp_path)
    run_process("dvc", "repro", cwd=repository)
    sentences = task.read_lines("test.en")[:20]
    expected = frugalmt.translate(base_model_project, sentences, to="kn")
    assert frugalmt.translate(repository / "model", sentences, to="kn") == expected


def test_exported_dvc_files_match_committed_files(task, tmp_path):
    shutil.copytree(task.directory, tmp_path / "data")
    frugalmt.export(type(task)(tmp_path / "data").create_project(tmp_path / "project"), format="dvc", out=tmp_path)
    committed, exported = (yaml.safe_load((directory / "params.yaml").read_bytes()) for directory in (ROOT, tmp_path))
    assert exported == committed | {"settings": {"preset": "tiny", "recipe": "frugal"}}
    stages = [yaml.safe_load((directory / "dvc.yaml").read_bytes())["stages"] for directory in (ROOT, tmp_path)]
    assert sorted(stages[0].pop("init")["deps"]) == sorted(stages[1].pop("init")["deps"])
    assert stages[0] == stages[1]
