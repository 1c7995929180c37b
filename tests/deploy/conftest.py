"""The chart, installed on a real API server, with its pods running as processes on real servers."""

import json
import os
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from .kubernetes import Kubernetes, api_server
from .pods import Pod
from .programs import CHART, ROOT, Document, by_component, free_port, get, render, run, running, wait_for

MODELS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "callmem"

KEDA = {"keda": {"enabled": True, "nats": {"monitoringEndpoint": "nats:8222"}}}


@dataclass
class Release:
    kubernetes: Kubernetes
    folder: Path
    values: Document
    monitoring_port: int
    places: dict[str, str]
    pods: dict[str, Pod] = field(default_factory=dict)
    # The stream and the name of each consumer that appeared when a role started.
    consumers: dict[str, set[tuple[str, str]]] = field(default_factory=dict)

    def pod(self, owner: Document) -> Pod:
        return Pod(self.kubernetes, owner, Path(tempfile.mkdtemp(dir=self.folder)), self.places)

    def helm(self, verb: str, values: Document) -> None:
        """Installs or upgrades, running the migration when Helm asks for it."""
        file, log = self.folder / "values.json", self.folder / "helm.log"
        file.write_text(json.dumps(self.values | values))
        with running(self.kubernetes.command("helm", verb, "callmem", CHART, "--values", file), log) as helm:

            def migration() -> Document | None:
                assert helm.poll() is None, log.read_text()
                return by_component(self.kubernetes.all("jobs"), "Job").get("migration")

            job = wait_for("the migration job", migration)
            pod = self.pod(job)
            pod.exec(*pod.command)
            self.kubernetes.mark_complete(job)
            assert helm.wait(120) == 0, log.read_text()

    def start(self, role: str, deployment: Document, stack: ExitStack) -> None:
        before, watched = self.all_consumers(), self.watched().get(role, set())
        self.pods[role] = self.pod(deployment)
        self.pods[role].start(stack)
        # It can be ready before it has subscribed. If it never does, a test says so.
        with suppress(AssertionError):
            wait_for("its consumers", lambda: watched <= self.all_consumers(), seconds=30)
        self.consumers[role] = self.all_consumers() - before

    def watched(self) -> dict[str, set[tuple[str, str]]]:
        """The consumers that KEDA would scale each role on."""
        values = {"config": self.values["config"], "autoscaling": KEDA, "defaults": {"maxReplicas": 2}}
        return {
            role: {(it["metadata"]["stream"], it["metadata"]["consumer"]) for it in scaled["spec"]["triggers"]}
            for role, scaled in by_component(render(values), "ScaledObject").items()
        }

    def all_consumers(self) -> set[tuple[str, str]]:
        """Found as KEDA finds them, under the chart's default account."""
        [account] = json.loads(get(self.monitoring_port, "/jsz?acc=$G&consumers=true") or "")["account_details"]
        streams = account.get("stream_detail", [])
        return {(stream["name"], it["name"]) for stream in streams for it in stream.get("consumer_detail", [])}


@pytest.fixture(scope="session")
def kubernetes(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Kubernetes]:
    with api_server(tmp_path_factory.mktemp("kubernetes")) as server:
        server.kubectl("create", "--filename", Path(__file__).with_name("crds.yaml"))
        server.kubectl("wait", "crd", "--all", "--for=condition=Established")
        yield server


@pytest.fixture(scope="session")
def release(kubernetes: Kubernetes, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Release]:
    folder, kubernetes = tmp_path_factory.mktemp("release"), kubernetes.new_namespace("calls")
    database = create_database()
    keys = {name: os.environ[name] for name in ("AWS_ENDPOINT", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
    keys |= {name: secrets.token_hex(32) for name in ("CALLMEM_MASTER_KEY", "CALLMEM_ADMIN_KEY")}
    keys |= {"CALLMEM_STORE_URL": database, "CALLMEM_INDEX_URL": database}
    kubernetes.create_secret("callmem", keys)

    with ExitStack() as stack:
        # Unlike the shared one, it has the endpoint that KEDA reads.
        monitoring_port = free_port()
        nats = [ROOT / ".ci/server", "nats", folder / "nats", str(free_port()), "--http_port", str(monitoring_port)]
        bus = stack.enter_context(subprocess.Popen([str(part) for part in nats], stdout=subprocess.PIPE, text=True))
        stack.callback(bus.kill)
        assert bus.stdout
        values = {
            "bus": {"url": bus.stdout.readline().strip()},
            "blobs": {"url": os.environ["CALLMEM_TEST_S3_URL"]},
            "models": {"existingClaim": "models"},
            "config": '[audio]\nkeep = true\n[ingest.sources]\ndefault = ["s3://callmem/incoming"]\n',
            "defaults": {"env": {"CALLMEM_STORE_CONNECTIONS": 4}},
        }
        release = Release(kubernetes, folder, values, monitoring_port, {"models": str(MODELS)})
        release.helm("install", {})
        for role, deployment in by_component(kubernetes.all("deployments"), "Deployment").items():
            release.start(role, deployment, stack)
        yield release


def create_database() -> str:
    """By the script that users run, under another name, since the server's superuser has that one."""
    server, password = os.environ["CALLMEM_TEST_POSTGRES_URL"], secrets.token_hex()
    script = (ROOT / "deploy/database.sql").read_text().replace("callmem", "deployed")
    run("psql", "--set=ON_ERROR_STOP=1", server, input=script, env=os.environ | {"DATABASE_PASSWORD": password})
    return f"postgres://deployed:{password}@127.0.0.1:{urlsplit(server).port}/deployed"
