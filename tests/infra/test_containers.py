"""Run each task of the Argo templates in a container of the image. The containers share only MinIO."""

import re
import secrets
import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
import yaml
from support.image import IMAGE, PYTHON_VERSION, TORCH_VOLUME, build_image
from support.servers import INBOX_KEY, ROOT, SECRET_KEY, put_translated_batch_in_inbox, run_process, wait_until

import frugalmt
from frugalmt.storage.store import open_store


@pytest.fixture(scope="module", autouse=True)
def image(base_image):
    build_image(base_image)


class WorkflowRunner:
    """A minimal substitute for Argo's controller, which needs a cluster."""

    def __init__(self, name, minio, directory, **parameters):
        self.spec = yaml.safe_load((ROOT / f"pipelines/compiled/argo/{name}.yaml").read_bytes())["spec"]
        parameters = {entry["name"]: entry["value"] for entry in self.spec["arguments"]["parameters"]} | parameters
        self.variables = {f"workflow.parameters.{key}": value for key, value in parameters.items()}
        self.variables["workflow.uid"] = secrets.token_hex(8)
        self.templates = {entry["name"]: entry for entry in self.spec["templates"]}
        self.secret = {key: value for key, value in minio.items() if "FILE" not in key}
        self.directory = directory
        self.logs = {}
        # The containers have no GPU.
        self.overrides = {"OMP_NUM_THREADS": "1", "FRUGALMT_REQUIRED_GPUS": "0"}

    def substitute_variables(self, text):
        return re.sub(r"\{\{(.*?)\}\}", lambda match: self.variables[match[1]], text)

    def build_command(self, name, *options):
        container = self.templates[name]["container"]
        user_id = self.spec["securityContext"]["runAsUser"]
        self.scratch = self.directory / secrets.token_hex(4)
        self.scratch.mkdir()
        self.scratch.chmod(0o777)
        environment = {entry["name"]: entry["value"] for entry in container["env"]} | self.secret | self.overrides
        return [
            *("podman", "run", "--rm", "--network=host", f"--user={user_id}", "--cap-drop=all", *options),
            *("--read-only", "--read-only-tmpfs=false", f"--volume={self.scratch}:/var/tmp", TORCH_VOLUME),
            *(f"--env={key}={value}" for key, value in environment.items()),
            *(f"--entrypoint={container['command'][0]}", IMAGE, *map(self.substitute_variables, container["args"])),
        ]

    def run_task(self, name):
        result = subprocess.run(self.build_command(name), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert result.returncode == 0 and SECRET_KEY not in result.stdout, result.stdout
        self.logs[name] = result.stdout
        for output in self.templates[name].get("outputs", {}).get("parameters", ()):
            value = (self.scratch / Path(output["valueFrom"]["path"]).name).read_text()
            self.variables[f"tasks.{name}.outputs.parameters.{output['name']}"] = value

    def run_dag(self):
        """Run all tasks in dependency order, and return the names of those that requested a GPU."""
        tasks = {task["name"]: task for task in self.templates["main"]["dag"]["tasks"]}
        sorter = TopologicalSorter(
            {name: re.findall(r"[\w-]+", task.get("depends", "")) for name, task in tasks.items()}
        )
        for name in sorter.static_order():
            if self.evaluate_condition(tasks[name].get("when")):
                self.run_task(name)
        return [name for name in self.logs if "limits" in self.templates[name]["container"]["resources"]]

    def evaluate_condition(self, when):
        if when and (match := re.fullmatch(r"\{\{=(.*)\}\}", when)):
            return any(self.variables[term.removesuffix(" != ''")] for term in match[1].split(" || "))
        return when is None or len(set(self.substitute_variables(when).split(" == "))) == 1


def test_only_second_of_three_rounds_trains_after_pretraining(
    pretrain_parameters, minio, tmp_path, command_line_scores
):
    project = pretrain_parameters["project"]
    store = open_store(project)
    gpu_tasks = WorkflowRunner("pretrain", minio, tmp_path, **pretrain_parameters).run_dag()
    assert gpu_tasks == ["map-gpu", "mlm-gpu", "unmt-gpu"]
    put_translated_batch_in_inbox(project, tmp_path)
    translated_batch = store.read(INBOX_KEY)
    store.remove(INBOX_KEY)

    def run_round():
        return WorkflowRunner("round", minio, tmp_path, project=project).run_dag(), store.list_keys("outbox")

    assert run_round() == ([], [])
    store.write(INBOX_KEY, translated_batch)
    assert run_round() == (["fine-tune-gpu"], ["outbox/batch-002.xlsx"])
    keys_before = store.list_keys("ledger") + store.list_keys("steps")
    assert run_round() == ([], ["outbox/batch-002.xlsx"])
    assert store.list_keys("ledger") + store.list_keys("steps") == keys_before
    # The image has the same numerical libraries, so its scores equal those of a local run.
    assert frugalmt.evaluate(project) == command_line_scores[1]
    assert not any(
        SECRET_KEY.encode() in store.read(key)
        for key in store.list_keys("")
        if key.endswith((".json", ".yaml", ".html"))
    )


def test_base_model_scores_as_in_a_local_run(base_model_parameters, base_model_project, minio, tmp_path):
    project = base_model_parameters["project"]
    assert WorkflowRunner("pretrain", minio, tmp_path, **base_model_parameters).run_dag() == ["map-gpu", "unmt-gpu"]
    put_translated_batch_in_inbox(project, tmp_path)
    assert WorkflowRunner("round", minio, tmp_path, project=project).run_dag() == ["fine-tune-gpu"]
    assert frugalmt.status(project).model.scores == frugalmt.status(base_model_project).model.scores


def test_replacement_of_killed_container_resumes_training(bucket, task, minio, tmp_path):
    settings = {"embeddings.enabled": False, "mlm.min_steps": 400, "mlm.max_steps": 400, "checkpoint_seconds": 0.2}
    project = task.create_project(f"{bucket}/project", settings=settings)
    workflow = WorkflowRunner("pretrain", minio, tmp_path, project=project)
    container_name = f"frugalmt-{secrets.token_hex(4)}"
    workflow.run_task("snapshot")
    with subprocess.Popen(workflow.build_command("mlm-gpu", f"--name={container_name}")) as process:
        wait_until(lambda: any("checkpoints" in key for key in open_store(project).list_keys("steps/mlm")))
        run_process("podman", "kill", container_name)
    assert process.returncode == 137
    workflow.run_task("mlm-gpu")
    assert "mlm: resuming at step" in workflow.logs["mlm-gpu"]
    uninterrupted = frugalmt.step(task.create_project(tmp_path / "local", settings=settings), "mlm")
    assert frugalmt.step(project, "mlm").output["digest"] == uninterrupted.output["digest"]


def test_gpu_task_without_gpu_fails_before_writing(bucket, task, minio, tmp_path):
    project = task.create_project(f"{bucket}/project")
    workflow = WorkflowRunner("pretrain", minio, tmp_path, project=project)
    keys_before = open_store(project).list_keys("")
    del workflow.overrides["FRUGALMT_REQUIRED_GPUS"]
    result = subprocess.run(workflow.build_command("mlm-gpu"), capture_output=True, text=True)
    assert result.returncode == 3 and "allocated 1 GPU(s)" in result.stderr
    assert open_store(project).list_keys("") == keys_before


def test_image_is_non_root_and_contains_kubeflow_executor():
    script = "import os, sys, kfp.dsl.executor_main, pipelines.client; "
    script += "print(os.getuid(), '%d.%d' % sys.version_info[:2], os.environ['LD_LIBRARY_PATH'])"
    options = ["--rm", "--network=none", "--workdir=/opt/frugalmt", "--entrypoint=python"]
    user_id, python_version, library_path = run_process("podman", "run", *options, IMAGE, "-c", script).split()
    assert (user_id, python_version) == ("10001", PYTHON_VERSION)
    assert "/usr/local/nvidia/lib64" in library_path.split(":")
    assert f"ARG BASE_IMAGE=python:{PYTHON_VERSION}-" in (ROOT / "docker/Dockerfile").read_text()
