"""A real API server on loopback. It has no nodes and no controllers."""

import json
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .programs import Document, free_port, run, running, wait_for


@dataclass
class Kubernetes:
    kubeconfig: Path
    namespace: str

    def command(self, program: str, *arguments: str | Path) -> list[str | Path]:
        return [program, "--kubeconfig", self.kubeconfig, "--namespace", self.namespace, *arguments]

    def kubectl(self, *arguments: str | Path, given: Document | None = None) -> str:
        command = self.command("kubectl", "--cache-dir", self.kubeconfig.with_name("cache"), *arguments)
        return run(*command, input=json.dumps(given))

    def all(self, kinds: str) -> list[Document]:
        return list(json.loads(self.kubectl("get", kinds, "--output", "json"))["items"])

    def one(self, kind: str, name: str) -> Document:
        return dict(json.loads(self.kubectl("get", kind, name, "--output", "json")))

    def create(self, manifest: Document, *options: str) -> None:
        self.kubectl("create", "--filename", "-", *options, given=manifest)

    def create_secret(self, name: str, keys: dict[str, str]) -> None:
        self.create({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": keys})

    def new_namespace(self, name: str) -> "Kubernetes":
        """It admits only pods that meet the strictest of the Pod Security Standards."""
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
        return Kubernetes(self.kubeconfig, name)

    def mark_complete(self, job: Document) -> None:
        now = job["metadata"]["creationTimestamp"]
        conditions = [{"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")]
        status = {"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions}
        patch = json.dumps({"status": status})
        self.kubectl("patch", "job", job["metadata"]["name"], "--subresource=status", "--type=merge", "--patch", patch)


@contextmanager
def api_server(folder: Path) -> Iterator[Kubernetes]:
    port, token = free_port(), secrets.token_hex()
    clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    run("openssl", "genrsa", "-out", folder / "accounts.key", "2048")
    (folder / "tokens.csv").write_text(f"{token},test,1,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "apiserver.crt")}
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    kubernetes = Kubernetes(folder / "kubeconfig", "default")
    kubernetes.kubeconfig.write_text(json.dumps(kubeconfig))
    kubernetes.kubeconfig.chmod(0o600)

    etcd = f"""etcd --data-dir etcd --listen-client-urls {clients} --advertise-client-urls {clients}
        --listen-peer-urls {peers} --initial-advertise-peer-urls {peers} --initial-cluster default={peers}"""
    server = f"""kube-apiserver --etcd-servers {clients} --bind-address 127.0.0.1 --secure-port {port} --cert-dir .
        --advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.96.0.0/24
        --token-auth-file tokens.csv --authorization-mode RBAC --disable-admission-plugins ServiceAccount
        --service-account-issuer test --service-account-key-file accounts.key
        --service-account-signing-key-file accounts.key"""
    log = folder / "kube-apiserver.log"
    with running(etcd.split(), folder / "etcd.log", cwd=folder), running(server.split(), log, cwd=folder) as process:

        def is_ready() -> bool:
            assert process.poll() is None, log.read_text()
            ask = kubernetes.command("kubectl", "get", "--raw", "/readyz")
            return subprocess.run(ask, capture_output=True).returncode == 0

        wait_for("the API server", is_ready)
        yield kubernetes
