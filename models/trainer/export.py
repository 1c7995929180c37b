"""Writes a pack's folder: adapter, graph, thresholds, known answers and gate report."""

import json
import logging
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from models.graphs import Weights

from . import fidelity, gate, known, tuning
from .base import Base
from .dataset import Dataset
from .graph import STANCE_FEATURES, pack_graph, reads_stances, stance_graph
from .labelled import Conversation, Sets
from .network import Adapter, Network
from .reader import ADAPTER, GRAPH, MANIFEST, STANCE_GRAPH, STRETCH, Reader, base_and_heads
from .tasks import CHANNELS, MODES, QUALIFIERS
from .tokens import WINDOW
from .windows import CONTEXT, cut

FORMAT = 1
GATE_REPORT = "gate.json"
CHECKED_WINDOWS = 64
_STANCE = {"features": STANCE_FEATURES, **STRETCH, "modes": MODES, "qualifiers": QUALIFIERS, "channels": CHANNELS}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    network: Network
    stance_reader: Adapter
    """Empty if there is none."""

    @classmethod
    def of_pack(cls, pack: Path) -> "Trained":
        base, heads = base_and_heads(pack)
        adapter = load_file(pack / ADAPTER)
        stance_reader = {name: tensor for name, tensor in adapter.items() if name.startswith("stance.")}
        return cls(Network.of(base, heads, adapter), stance_reader)


def export(trained: Trained, name: str, sets: Sets, dataset: Dataset | None, reference: Path | None, out: Path) -> None:
    """Nothing is written to `out` unless every check passes."""
    with TemporaryDirectory() as folder:
        draft, network = Path(folder), trained.network
        write_graphs(network.base, network.adapter() | trained.stance_reader, draft)
        reader, held_out = Reader(draft, network.base, network.heads), tuning.held_out(sets)
        checked = check_int8(network, reader, held_out + (dataset.calls if dataset else [known.CALL]))
        levels = tuning.levels(reader, held_out)
        call = known.simplest(dataset.calls, reader, levels) if dataset else known.CALL
        known_answers = known.answers(call, reader, levels)
        passed = set()
        if reference:
            report = gate.report(reference, reader, levels)
            passed = {kind for kind, task in report["tasks"].items() if task["passed"]}
            write_json(draft / GATE_REPORT, report)
        manifest = {
            "format": FORMAT,
            "name": name,
            **network.base.pins(),
            "window": WINDOW,
            "context": CONTEXT,
            "tasks": [{"type": kind, **asdict(each), "passed_gate": kind in passed} for kind, each in levels.items()],
            "topics": network.heads.topics,
            "roles": network.heads.roles,
            "stance": _STANCE if reader.reads_stances else None,
            "int8": asdict(checked),
            "known_answers": known_answers,
            **({"dataset": dataset.id, "turns": dataset.turns} if dataset else {}),
        }
        write_json(draft / MANIFEST, manifest)
        out.mkdir(parents=True, exist_ok=True)
        for optional in (STANCE_GRAPH, GATE_REPORT):
            (out / optional).unlink(missing_ok=True)
        network.base.copy_unless_fetchable(out)
        for file in draft.iterdir():
            shutil.copyfile(file, out / file.name)
    log.info("wrote %s", out)


def write_graphs(base: Base, adapter: Adapter, out: Path) -> None:
    (out / ADAPTER).write_bytes(save({name: tensor.astype(np.float16) for name, tensor in adapter.items()}))
    weights = Weights(out / ADAPTER, ADAPTER)
    (out / GRAPH).write_bytes(pack_graph(base, weights).SerializeToString())
    if reads_stances(weights):
        (out / STANCE_GRAPH).write_bytes(stance_graph(weights).SerializeToString())


def check_int8(network: Network, reader: Reader, calls: list[Conversation]) -> fidelity.Fidelity:
    some = calls[:: max(1, len(calls) // CHECKED_WINDOWS)]
    windows = [window for call in some for window in cut(call.turns, reader.vocabulary)[:2]][: 2 * CHECKED_WINDOWS]
    trained = np.concatenate([logits.cpu().numpy() for logits, _ in network.eval().read(windows)])
    exported = np.concatenate([reader.rows(window)[:, : network.heads.width] for window in windows])
    checked = fidelity.check(trained, exported, network.heads.inside)
    log.info("int8 and float disagree on %d of %d marked tokens", checked.changed, checked.marked)
    return checked


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n")
