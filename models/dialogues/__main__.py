"""Writes generated calls as labelled JSON Lines."""

import argparse
import json
from functools import partial
from pathlib import Path

from models.dialogues import calls, stances


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.dialogues", description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True, help="folder for the set's .jsonl file")
    parser.add_argument("--set", choices=("dialogues", *stances.SETS), default="dialogues", help="which calls to write")
    parser.add_argument("--count", type=int, default=10_000, help="number of calls")
    arguments = parser.parse_args()

    generate = partial(stances.generate, arguments.set) if arguments.set in stances.SETS else calls.generate
    arguments.out.mkdir(parents=True, exist_ok=True)
    # A trainer may be reading the folder, so the file appears whole or not at all.
    unfinished = arguments.out / f"{arguments.set}.partial"
    with unfinished.open("w", encoding="utf-8") as file:
        for call in generate(arguments.seed, arguments.count):
            print(json.dumps(call, ensure_ascii=False), file=file)
    unfinished.replace(arguments.out / f"{arguments.set}.jsonl")


if __name__ == "__main__":
    main()
