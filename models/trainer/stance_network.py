"""The stance reader: a small recurrent network on the trained encoder's states, and its training."""

import hashlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from . import base, labelled, stance
from .examples import covered
from .export import Adapter, write_adapter
from .graph import STANCE_FEATURES, STANCE_LAYERS, STANCE_STATE, TAPS, taps_graph
from .labelled import Conversation
from .loss import stance_loss
from .reader import Encoder
from .recipe import StanceStage
from .tasks import STANCE_TYPES
from .tokens import tokenize

LOG_STEPS = 250
WARM_UP_STEPS = 100

log = logging.getLogger(__name__)


class StanceNetwork(nn.Module):
    """`graph.py` builds its serving twin."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(len(TAPS) * base.HIDDEN, STANCE_FEATURES)
        self.context = nn.LSTM(
            STANCE_FEATURES, STANCE_STATE, STANCE_LAYERS, batch_first=True, bidirectional=True, dropout=0.15
        )
        self.output = nn.Linear(STANCE_FEATURES + 2 * STANCE_STATE, stance.WIDTH)

    def forward(self, taps: Tensor) -> Any:
        rows, tokens, width = taps.shape
        kept_inputs = functional.dropout(torch.ones(rows, 1, width), 0.25, self.training)
        # Words go missing, so that no stance hangs on one familiar word.
        kept_tokens = functional.dropout(torch.ones(rows, tokens, 1), 0.05, self.training).clamp(max=1)
        features = torch.tanh(self.project(taps * kept_inputs)) * kept_tokens
        return self.output(torch.cat([features, self.context(features)[0]], -1))


@dataclass(frozen=True)
class Encoded:
    """A conversation's tokens, end to end."""

    taps: NDArray[np.float16]
    targets: stance.Targets


def train(adapter: Adapter, sets: dict[str, Path], stages: list[StanceStage], checkpoint: Path) -> Adapter:
    """The reader's weights. Each finished stage is kept beside `checkpoint`, named by all that went into it."""
    torch.manual_seed(stages[0].seed)
    network = StanceNetwork()
    made_of = hashlib.sha256(b"".join(tensor.tobytes() for tensor in adapter.values()))
    for stage in stages:
        made_of.update(repr(stage).encode() + b"".join(sets[name].read_bytes() for name in stage.calls if name in sets))
        saved = checkpoint.with_suffix(f".stance-{made_of.hexdigest()[:12]}.pt")
        if not saved.exists():
            _fit(network, encode(adapter, list(_conversations(sets, stage))), stage)
            unfinished = checkpoint.with_suffix(".part")
            torch.save(network.state_dict(), unfinished)
            unfinished.replace(saved)
        else:
            network.load_state_dict(torch.load(saved))
        # So that the next stage drops out alike, whether this one was trained or loaded.
        torch.manual_seed(stage.seed + 1)
    return {f"stance.{name}": tensor.numpy() for name, tensor in network.state_dict().items()}


def _conversations(sets: dict[str, Path], stage: StanceStage) -> Iterator[Conversation]:
    for name, count in stage.calls.items():
        calls = labelled.read(sets[name]) if name in sets else []
        calls = [_assume(call, stage.assumed.get(name, {})) for call in calls if not call.held_out]
        yield from islice((call for call in calls if any(span.stance for span in call.spans)), count)


def _assume(call: Conversation, tag_by_role: dict[str, str]) -> Conversation:
    spans = [
        replace(span, stance=(tag,))
        if span.type in STANCE_TYPES and (tag := tag_by_role.get(call.turns[span.turn].role))
        else span
        for span in call.spans
    ]
    return replace(call, spans=spans)


def encode(adapter: Adapter, calls: list[Conversation]) -> list[Encoded]:
    """With the int8 graph, so that the reader learns from what it will be served."""
    if not calls:
        raise ValueError(
            "no set among a [[stance]] stage's calls has a stance; add one, or remove the stage from the recipe"
        )
    log.info("encoding %d calls for the stance reader", len(calls))
    with TemporaryDirectory() as folder:
        weights = write_adapter(adapter, Path(folder))
        encoder = Encoder(taps_graph(weights), weights)
    return [Encoded(encoder.run(call.turns).astype(np.float16), _targets(call)) for call in calls]


def _targets(call: Conversation) -> stance.Targets:
    tokens = [tokenize(turn.text) for turn in call.turns]
    *firsts, length = accumulate((len(said) + 1 for said in tokens), initial=0)
    placed = [dict(enumerate(said, first)) for said, first in zip(tokens, firsts, strict=True)]
    return stance.targets(length, [(span, covered(span, placed[span.turn])) for span in call.spans])


def _fit(network: StanceNetwork, calls: list[Encoded], stage: StanceStage) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    recent = 0.0
    for step, batch in enumerate(islice(_batches(calls, stage), stage.steps), 1):
        lengths = [sum(len(call.taps) for call in row) for row in batch]
        taps = torch.zeros(len(batch), max(lengths), batch[0][0].taps.shape[1])
        for slots, row, length in zip(taps, batch, lengths, strict=True):
            slots[:length] = torch.cat([torch.from_numpy(call.taps) for call in row])
        logits = network(taps)[torch.arange(taps.shape[1]) < torch.tensor(lengths)[:, None]]
        loss = stance_loss(logits, [call.targets for row in batch for call in row]) / len(logits)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.25)
        optimiser.param_groups[0]["lr"] = stage.rate * min(1, step / WARM_UP_STEPS) * (1 - (step - 1) / stage.steps)
        optimiser.step()
        recent += loss.item() / LOG_STEPS
        if step % LOG_STEPS == 0:
            log.info("stance step %d: %.4f", step, recent)
            recent = 0.0


def _batches(calls: list[Encoded], stage: StanceStage) -> Iterator[list[list[Encoded]]]:
    """Rows of like length. Some join several calls, since real calls are long and most of one is beside the point."""
    random = Random(stage.seed)
    while True:
        unused = iter(random.sample(calls, len(calls)))
        rows = []
        while row := list(islice(unused, random.choice((1, 1, 1, 1, 1, 1, 2, 3, 6)))):
            rows.append((sum(len(call.taps) for call in row), row))
        batches: list[list[list[Encoded]]] = [[]]
        for length, row in sorted(rows, key=lambda each: each[0]):
            if batches[-1] and (len(batches[-1]) + 1) * length > stage.batch_tokens:
                batches.append([])
            batches[-1].append(row)
        yield from random.sample(batches, len(batches))
