"""Stands in for the kubelet: runs a pod's container as a process, with the arguments and variables that it is given.

Only places change. A mount becomes a folder, a port a free one on loopback, and a Service's name that port.
"""

import base64
import math
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

from .kubernetes import Kubernetes
from .programs import CALLMEM, Document, free_port, get, run, running, wait_for


class Pod:
    def __init__(self, kubernetes: Kubernetes, owner: Document, folder: Path, places: dict[str, str]) -> None:
        """`places` has each claim's folder, and each Service's address."""
        self.template = owner["spec"]["template"]
        [self.container] = self.template["spec"]["containers"]
        self.kubernetes, self.folder, self.log = kubernetes, folder, folder / "log"
        # The API server refuses it here if it is not locked down.
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "any"}, "spec": self.template["spec"]}
        kubernetes.create(pod, "--dry-run=server")

        self.ports = {port["name"]: free_port() for port in self.container.get("ports", [])}
        self.places = dict(places)
        for port in self.container.get("ports", []):
            self.places[f"0.0.0.0:{port['containerPort']}"] = f"127.0.0.1:{self.ports[port['name']]}"
        volumes = {volume["name"]: self.mount(volume) for volume in self.template["spec"]["volumes"]}
        self.places |= {mount["mountPath"]: volumes[mount["name"]] for mount in self.container["volumeMounts"]}

        # The image names a data folder, which is on the read-only root.
        self.data = folder / "data"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("CALLMEM_", "AWS_"))}
        self.env["CALLMEM_DATA"] = str(self.data)
        for source in self.container.get("envFrom", []):
            self.env |= self.secret(source["secretRef"]["name"])
        self.env |= {variable["name"]: self.value(variable) for variable in self.container["env"]}
        self.env["PATH"] = f"{CALLMEM.parent}:{self.env['PATH']}"
        self.command = [*self.container.get("command", ["callmem"]), *map(self.relocate, self.container["args"])]
        self.cwd = self.relocate(self.container.get("workingDir", "")) or folder

    def exec(self, *command: str) -> str:
        return run(*command, env=self.env, cwd=self.cwd)

    def start(self, stack: ExitStack) -> None:
        """Returns once its start-up probe passes."""
        self.process: subprocess.Popen[bytes] = stack.enter_context(
            running(self.command, self.log, env=self.env, cwd=self.cwd)
        )
        probe = self.container["startupProbe"]
        wait_for(f"{self.command}", lambda: self.passes(probe), probe["periodSeconds"] * probe["failureThreshold"])

    def passes(self, probe: Document) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        return get(self.ports[probe["httpGet"]["port"]], probe["httpGet"]["path"]) is not None

    def mount(self, volume: Document) -> str:
        if claim := volume.get("persistentVolumeClaim"):
            return self.places[claim["claimName"]]
        folder = self.folder / str(volume["name"])
        folder.mkdir()
        for item in volume.get("downwardAPI", {}).get("items", []):
            [annotation] = re.findall(r"^metadata\.annotations\['(.+)'\]$", item["fieldRef"]["fieldPath"])
            (folder / item["path"]).write_text(self.template["metadata"]["annotations"][annotation])
        return str(folder)

    def secret(self, name: str) -> dict[str, str]:
        keys = self.kubernetes.one("secret", name)["data"]
        return {key: base64.b64decode(value).decode() for key, value in keys.items()}

    def value(self, variable: Document) -> str:
        match variable.get("valueFrom"):
            case {"secretKeyRef": {"name": name, "key": key}}:
                return self.secret(name)[key]
            case {"resourceFieldRef": {"resource": resource}}:
                bound, kind = resource.split(".")
                cores = self.container["resources"][bound][kind]
                return str(math.ceil(int(cores[:-1]) / 1000 if cores.endswith("m") else int(cores)))
        return self.relocate(variable["value"])

    def relocate(self, text: str) -> str:
        for place, stand_in in self.places.items():
            if text == place or text.startswith(f"{place}/"):
                return stand_in + text.removeprefix(place)
        return text
