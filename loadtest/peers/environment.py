"""The peers' virtual environment, and processes in it."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

DEFAULT_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "callmem/peers"
REQUIREMENTS = Path(__file__).with_name("requirements.txt")
SPACY_MODEL, SPACY_MODEL_VERSION = "en_core_web_lg", "3.8.0"


def enter(cache: Path) -> None:
    """Starts this command again in the environment, which is made if need be, unless it is there already."""
    venv = cache.resolve() / "venv"
    if Path(sys.prefix) == venv:
        return
    python, installed = venv / "bin/python", venv / REQUIREMENTS.name
    if not installed.exists() or installed.read_text() != REQUIREMENTS.read_text():
        # The base interpreter's packages show through, since PyPI's PyTorch brings 5 GB of CUDA.
        base = os.environ.get("CALLMEM_TEST_PYTHON") or sys.executable
        run(base, "-m", "venv", "--system-site-packages", venv)
        run(python, "-m", "pip", "install", "--quiet", "--requirement", REQUIREMENTS)
        shutil.copy(REQUIREMENTS, installed)
    os.execv(python, [str(python), "-m", "loadtest.peers", *sys.argv[1:]])


def spacy_model(cache: Path) -> Path:
    """The folder to import Presidio's default model from. PyPI lacks it, so conda-forge or else spaCy supplies it."""
    folder, release = cache / "spacy", f"{SPACY_MODEL}-{SPACY_MODEL_VERSION}"
    pattern = f"**/{release}/config.cfg"
    if not any(folder.glob(pattern)):
        if shutil.which("micromamba"):
            options = ["--quiet", "--yes", "--no-deps", "--override-channels", "--channel", "conda-forge"]
            run(
                "micromamba", "create", *options, "--prefix", folder, f"spacy-model-{SPACY_MODEL}={SPACY_MODEL_VERSION}"
            )
        else:
            run(sys.executable, "-m", "spacy", "download", "--direct", release, "--no-deps", "--target", folder)
    return next(folder.glob(pattern)).parents[2]


def run(*command: str | Path) -> None:
    """Its output goes to stderr, which leaves stdout to the table."""
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"this failed: {' '.join(map(str, command))}")


def apart(*works: Callable[[], Result]) -> list[Result]:
    """Does each in a fresh process, all at once. No peer's threads or memory then outlive its turn."""
    with ProcessPoolExecutor(len(works), multiprocessing.get_context("spawn")) as pool:
        return [future.result() for future in [pool.submit(work) for work in works]]
