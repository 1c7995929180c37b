"""Trains a pack on folders of labelled conversations, gates it, and writes it to a folder."""

import argparse
import logging
import sys
from pathlib import Path

from . import gate, labelled, recipe
from .export import export


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.trainer", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of .jsonl, .jsonl.gz or .txt files")
    parser.add_argument("--out", type=Path, required=True, help="folder for the pack")
    parser.add_argument("--checkpoint", type=Path, required=True, help="file to save to, and resume from if it exists")
    parser.add_argument("--reference", type=Path, default=Path(__file__).parents[1] / "reference", help="gate's folder")
    parser.add_argument("--recipe", type=Path, default=recipe.DEFAULT, help="steps, mixture and seed")
    parser.add_argument("--threads", type=int, default=1, help="the result's last digits depend on it")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("models").setLevel(logging.INFO)

    try:
        plan = recipe.Recipe.read(arguments.recipe)
        sets = labelled.find_sets(arguments.folders)
        references = labelled.find_sets([arguments.reference]) | gate.stance_sets(arguments.reference)
        if {path.resolve() for path in sets.values()} & {path.resolve() for path in references.values()}:
            raise ValueError("the reference set is among the training data; the gate would mean nothing")
        # A bad line should show now, and not after an hour's training.
        for path in [*sets.values(), *references.values()]:
            labelled.read(path)

        # PyTorch takes seconds to load, and only these need it.
        from . import stance_network
        from .train import Run

        run = Run(plan, arguments.checkpoint)
        run.train(sets, arguments.threads)
        adapter = run.adapter()
        if plan.stance:
            adapter |= stance_network.train(adapter, sets, plan.stance, arguments.checkpoint)
        export(adapter, sets, arguments.reference, arguments.out)
    except (OSError, ValueError) as problem:
        sys.exit(f"error: {problem}")


if __name__ == "__main__":
    main()
