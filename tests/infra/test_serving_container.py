"""Run the serving image as the Deployment does, against a project in MinIO that it may only read."""

import json
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import boto3
import pytest
import yaml
from botocore.exceptions import ClientError
from support.image import SERVING_IMAGE, build_serving_image
from support.servers import ROOT, create_bucket, find_free_port, run_process, start_minio, start_server, wait_until
from support.serving import (
    CURRENT_DIRECTORY,
    CURRENT_MODEL,
    DOCUMENT_BUILDERS,
    PRETRAINED_MODEL,
    STORED_PROJECT,
    Client,
    send_continuously,
)

import frugalmt
from frugalmt.storage.store import open_store

API_KEY = "dummy-api-key"
READ_ONLY_POLICY = {
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Allow", "Action": ["s3:GetObject", "s3:ListBucket"], "Resource": ["arn:aws:s3:::*"]}],
}


def create_read_only_credentials(bucket):
    role = {"RoleArn": "arn:minio:iam:::role/reader", "RoleSessionName": "reader"}
    issued = boto3.Session().client("sts").assume_role(**role, Policy=json.dumps(READ_ONLY_POLICY))["Credentials"]
    keys = [issued[name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")]
    with pytest.raises(ClientError, match="AccessDenied"):
        boto3.Session(*keys).client("s3").put_object(Bucket=bucket.removeprefix("s3://"), Key="probe")
    return dict(zip(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"), keys, strict=True))


@contextmanager
def start_container(project, environment):
    pod = yaml.safe_load((ROOT / "k8s/serving/deployment/deployment.yaml").read_bytes())["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    name, port = f"frugalmt-{secrets.token_hex(4)}", find_free_port()
    assert container["securityContext"]["readOnlyRootFilesystem"]
    command = [
        *("podman", "run", "--rm", f"--name={name}", "--network=host", "--cap-drop=all"),
        *(f"--user={pod['securityContext']['runAsUser']}", "--read-only", "--read-only-tmpfs=false"),
        *(f"--tmpfs={mount['mountPath']}:mode=1777" for mount in container["volumeMounts"] if "readOnly" not in mount),
        *(f"--env={key}={value}" for key, value in environment.items() if "FILE" not in key),
        *(SERVING_IMAGE, *(argument.replace("$(FRUGALMT_PROJECT)", project) for argument in container["args"])),
        # These override the Deployment's options.
        *("--host=127.0.0.1", f"--port={port}", "--poll-seconds=0.2"),
    ]
    url = f"http://127.0.0.1:{port}"
    try:
        with start_server(command, url + container["readinessProbe"]["httpGet"]["path"]) as process:
            yield Client(url, process=process)
    finally:
        subprocess.run(["podman", "rm", "--force", "--time=0", name], capture_output=True)


@pytest.fixture(scope="module", autouse=True)
def image(base_image):
    build_serving_image(base_image)


def upload_project(directory, store):
    for path in filter(lambda path: path.is_file(), directory.rglob("*")):
        store.write(path.relative_to(directory).as_posix(), path.read_bytes())


def test_container_serves_base_model_without_torch(base_model_project, task, bucket, minio):
    upload_project(base_model_project, open_store(f"{bucket}/project"))
    sentence = task.read_lines("test.en")[0]
    with start_container(f"{bucket}/project", minio | {"FRUGALMT_API_KEY": API_KEY}) as client:
        response = client.post_text(sentence, api_key=API_KEY, source="en", target="kn").json()
    assert [response["translatedText"]] == frugalmt.translate(base_model_project, [sentence], to="kn")


def test_container_follows_project_through_damage_and_outage(tmp_path, monkeypatch):
    script = "import importlib.util, os; print(os.getuid(), importlib.util.find_spec('torch'))"
    options = ["--rm", "--network=none", "--entrypoint=python3"]
    assert run_process("podman", "run", *options, SERVING_IMAGE, "-c", script).split() == ["10001", "None"]

    minio_port = find_free_port()
    with ExitStack() as minio_stack:
        environment = minio_stack.enter_context(start_minio(tmp_path, minio_port))
        bucket = create_bucket(environment, monkeypatch)
        project, store = f"{bucket}/project", open_store(f"{bucket}/project")
        upload_project(STORED_PROJECT, store)
        # This caches the model's scores, so that it can be promoted again while its weights are damaged.
        frugalmt.promote(project, CURRENT_MODEL)
        environment |= create_read_only_credentials(bucket)
        environment |= {"FRUGALMT_API_KEY": API_KEY, "OMP_NUM_THREADS": "1", "AWS_MAX_ATTEMPTS": "1"}
        with start_container(project, environment) as client:
            assert client.post_text("Hello").status == 403
            for suffix, build_document in DOCUMENT_BUILDERS.items():
                response = client.post_file(
                    f"a{suffix}", build_document("Open 12 files."), api_key=API_KEY, source="auto"
                )
                assert client.download_file(response).status == 200

            with send_continuously(client, "Good morning.", api_key=API_KEY) as responses:
                frugalmt.promote(project, PRETRAINED_MODEL)
                client.wait_for_model(PRETRAINED_MODEL)

                weights_key = f"{CURRENT_DIRECTORY}/ctranslate2/model.bin"
                store.write(weights_key, b"damaged")
                frugalmt.promote(project, CURRENT_MODEL)
                wait_until(lambda: client.get_json("/health")["isStale"], 30)
                assert client.get_json("/health")["model"] == PRETRAINED_MODEL
                store.write(weights_key, (STORED_PROJECT / weights_key).read_bytes())
                client.wait_for_model(CURRENT_MODEL)
                wait_until(lambda: not client.get_json("/health")["isStale"], 30)

                minio_stack.close()
                wait_until(lambda: client.get_json("/health")["isStale"], 30)
                assert client.post_text("Hello", api_key=API_KEY).json()["model"] == CURRENT_MODEL
                minio_stack.enter_context(start_minio(tmp_path, minio_port))
                wait_until(lambda: not client.get_json("/health")["isStale"], 30)

            assert {response.status for response in responses} == {200}
            assert {response.json()["model"] for response in responses} == {CURRENT_MODEL, PRETRAINED_MODEL}
            client.process.terminate()
            assert client.process.wait(30) == 0
