"""Trains a pack on a dataset, or on folders of labelled conversations, checks it, and writes it to a folder."""

import argparse
import logging
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from . import gate, labelled, recipe
from .base import Base
from .dataset import Dataset
from .labelled import Sets
from .reader import base_and_heads
from .recipe import Recipe
from .tasks import Heads

REFERENCE = Path(__file__).parents[1] / "reference"
MOST_WORKERS = 12


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("must be a whole number")
    return int(text)


def parse(words: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m models.trainer", description=__doc__)
    add = parser.add_argument
    add("folders", type=Path, nargs="+", help="one that `callmem models dataset` wrote, or any of labelled files")
    add("--out", type=Path, required=True, help="folder for the pack")
    add("--name", help="the pack's (default: its folder's)")
    add("--base", help="a BERT-family model of the hub, or a folder with one (default: the recipe's)")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto")
    add("--recipe", type=Path, help="default: for a dataset, a short one by its size; else the default pack's")
    add("--steps", type=_count, help="in place of the recipe's")
    add("--teacher", type=Path, metavar="PACK", help="learn from this pack's answers as well as from the labels")
    add("--start", type=Path, metavar="PACK", help="go on from this pack's weights; with --steps 0, only export again")
    add("--reference", type=Path, help="folder to gate on (default: none for a dataset, else models/reference)")
    add("--checkpoint", type=Path, help="file to save to, and resume from if it exists")
    add("--threads", type=_count, default=os.cpu_count() or 1, help="the result's last digits depend on it")
    return parser.parse_args(words)


def read_sets(folders: list[Path], reference: Path) -> Sets:
    paths = labelled.find_sets(folders)
    if {path.resolve() for path in paths.values()} & {path.resolve() for path in gate.files(reference)}:
        raise ValueError("the reference set is among the training data; the gate would mean nothing")
    return {name: labelled.read(path) for name, path in paths.items()}


def make_pack(arguments: argparse.Namespace) -> None:
    dataset = Dataset.find(arguments.folders)
    reference = arguments.reference or (None if dataset else REFERENCE)
    heads = dataset.heads if dataset else Heads()
    sets = {"train": dataset.calls} if dataset else read_sets(arguments.folders, reference or REFERENCE)
    # A bad line should show now, and not after an hour's training.
    for path in gate.files(reference) if reference else []:
        labelled.read(path, heads.types)
    is_short = dataset and not arguments.recipe
    plan = Recipe.short(sets["train"]) if is_short else Recipe.read(arguments.recipe or recipe.DEFAULT)
    steps = plan.steps if arguments.steps is None else arguments.steps
    plan = replace(plan, steps=steps, base=arguments.base or plan.base)
    if arguments.start and arguments.base:
        raise ValueError("a pack to start from has its own base; leave out --base")
    if dataset and (arguments.start or arguments.teacher):
        raise ValueError(
            "a dataset's pack must learn from nothing outside its lineage; leave out --start and --teacher"
        )
    name = arguments.name or re.sub(r"[^\w.-]+", "-", arguments.out.resolve().name, flags=re.ASCII).strip("-_.")
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", name, flags=re.ASCII):
        raise ValueError("give a --name of 1 to 64 letters, digits, '-', '_' or '.'")
    base = base_and_heads(arguments.start)[0] if arguments.start else Base.load(plan.base)

    # PyTorch takes seconds to load, and only these need it.
    import torch

    from . import stance_network
    from .export import Trained, export
    from .train import Run, choose_device

    torch.set_num_threads(max(1, arguments.threads))
    device = choose_device(arguments.device)
    start, teacher = (Trained.of_pack(pack) if pack else None for pack in (arguments.start, arguments.teacher))
    run = Run(plan, base, heads, device, teacher.network if teacher else None)
    if start:
        run.start_from(start.network)
    reader = start.stance_reader if start else {}
    if plan.steps:
        workers = min(MOST_WORKERS, max(0, arguments.threads - 1)) if device.type == "cuda" else 0
        run.train(sets, arguments.checkpoint, workers)
        if plan.stance:
            reader = stance_network.train(run.network, sets, plan.stance, plan.seed, reader)
    export(Trained(run.network, reader), name, sets, dataset, reference, arguments.out)


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("models").setLevel(logging.INFO)
    try:
        make_pack(parse())
    except (OSError, ValueError) as problem:
        sys.exit(f"error: {problem}")


if __name__ == "__main__":
    main()
