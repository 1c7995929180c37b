"""The Dockerfile and the compose file, as far as they can be tried without a container engine."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from .conftest import Release
from .programs import CALLMEM, ROOT, Document, free_port, run

DEPLOY = ROOT / "deploy"


@pytest.fixture
def compose(tmp_path: Path) -> list[str | Path]:
    """The command that reads a copy of the file."""
    for name in ("compose.yaml", "secrets"):
        shutil.copy(DEPLOY / name, tmp_path)
    return ["docker-compose", "--file", tmp_path / "compose.yaml", "config", "--format", "json"]


@pytest.fixture
def services(compose: list[str | Path], tmp_path: Path) -> Document:
    run(tmp_path / "secrets")
    return dict(json.loads(run(*compose))["services"])


def test_the_dockerfile_passes_the_lint() -> None:
    run("hadolint", DEPLOY / "Dockerfile")


def test_the_image_is_built_by_the_projects_rust() -> None:
    dockerfile, manifest = (DEPLOY / "Dockerfile").read_text(), tomllib.loads((ROOT / "Cargo.toml").read_text())
    assert f"FROM rust:{manifest['workspace']['package']['rust-version']}-" in dockerfile


def test_the_runtime_that_is_stocked_loads(tmp_path: Path) -> None:
    run(DEPLOY / "stock", "runtime", tmp_path, env=os.environ | {"PATH": f"{CALLMEM.parent}:{os.environ['PATH']}"})
    library = {"ORT_DYLIB_PATH": str(tmp_path / "libonnxruntime.so")}
    assert run(CALLMEM, "extract", ROOT / "examples/double-charge.json", env=os.environ | library)


def test_compose_has_no_password_of_its_own(compose: list[str | Path], tmp_path: Path) -> None:
    run(tmp_path / "secrets")
    lines = (tmp_path / ".env").read_text().splitlines(keepends=True)
    assert subprocess.run(tmp_path / "secrets", capture_output=True).returncode != 0, "a master key is never replaced"
    for line in lines:
        (tmp_path / ".env").write_text("".join(other for other in lines if other != line))
        with pytest.raises(AssertionError, match=f"{line.split('=')[0]}.*run deploy/secrets"):
            run(*compose)


def test_compose_runs_the_charts_commands_with_settings_that_work(services: Document, release: Release) -> None:
    ours = {name: service for name, service in services.items() if service["image"] == "callmem"}
    commands = {role: pod.container["args"] for role, pod in release.pods.items()} | {"migrate": ["migrate"]}
    assert {name: service["command"] for name, service in ours.items()} == commands

    api = release.pods["api"]
    settings = services["api"]["environment"] | api.env
    run(CALLMEM, "migrate", env=settings)


def test_composes_health_check_tells_ready_from_not(services: Document, release: Release) -> None:
    _, *command, script = services["api"]["healthcheck"]["test"]
    port = str(release.pods["api"].ports["http"])
    scripts = [script, script.replace("/readyz", "/v1/conversations"), script.replace("7470", str(free_port()))]
    codes = [subprocess.run([*command, it.replace("7470", port)], capture_output=True).returncode for it in scripts]
    assert codes == [0, 1, 1]
