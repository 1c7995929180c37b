"""The folder that `callmem models dataset` writes: a tenant's masked calls, labelled for the tasks that it names."""

import json
from dataclasses import dataclass
from pathlib import Path

from . import labelled
from .labelled import Conversation
from .tasks import Heads

DESCRIPTION, CALLS = "dataset.json", "train.jsonl"
FORMAT = 1


@dataclass(frozen=True)
class Dataset:
    id: str
    heads: Heads
    turns: list[str]
    """Hashes, by which callmem tells whether a reference set overlaps it."""
    calls: list[Conversation]

    @classmethod
    def find(cls, folders: list[Path]) -> "Dataset | None":
        if not any((folder / DESCRIPTION).exists() for folder in folders):
            return None
        folder, *others = folders
        if others:
            raise ValueError("a dataset must be the only folder, since its pack's lineage names nothing else")
        later = None
        try:
            described = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8-sig"))
            if "format" in described and described["format"] > FORMAT:
                later = described["format"]
            identity, tasks, turns = described["id"], described["tasks"], described.get("turns", [])
            is_whole = isinstance(tasks, list) and tasks and all(isinstance(each, str) for each in [identity, *tasks])
        except (KeyError, TypeError, ValueError):
            is_whole = False
        if later:
            raise ValueError(f"{folder / DESCRIPTION} is of format {later}; use the trainer of that later callmem")
        if not is_whole:
            raise ValueError(f"{folder / DESCRIPTION} must give an id and a list of tasks")
        heads = Heads(tuple(dict.fromkeys(tasks)), roles=False)
        # Its calls may be labelled for more tasks than it can teach.
        calls = labelled.read(folder / CALLS, (*heads.types, *described.get("labels", ())))
        marked = {span.type for call in calls for span in call.spans}
        if unmarked := [task for task in heads.types if task not in marked]:
            raise ValueError(f"{folder / CALLS} has no example of {unmarked[0]}; log more calls that have one")
        return cls(identity, heads, turns, calls)
