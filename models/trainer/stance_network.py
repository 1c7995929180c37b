"""The stance reader: a small recurrent network on the trained encoder's states, and its training."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from . import stance
from .base import Base
from .examples import covered
from .graph import STANCE_FEATURES, STANCE_LAYERS, STANCE_STATE
from .labelled import Conversation, Sets
from .loss import stance_loss
from .network import Adapter, Network, on_device
from .recipe import StanceRecipe
from .tasks import STANCE_TYPES
from .tokens import Vocabulary
from .train import rate_share
from .variation import written_otherwise
from .windows import cut

LOG_STEPS = 500
REWRITTEN = 0.4
"""The share of calls that may lose their capitals and punctuation."""

log = logging.getLogger(__name__)


class StanceNetwork(nn.Module):
    """`graph.py` builds its serving twin."""

    def __init__(self, base: Base) -> None:
        super().__init__()
        self.project = nn.Linear(len(base.taps) * base.hidden, STANCE_FEATURES)
        self.context = nn.LSTM(
            STANCE_FEATURES, STANCE_STATE, STANCE_LAYERS, batch_first=True, bidirectional=True, dropout=0.15
        )
        self.output = nn.Linear(STANCE_FEATURES + 2 * STANCE_STATE, stance.WIDTH)

    def forward(self, taps: Tensor) -> Any:
        rows, tokens, width = taps.shape
        kept_inputs = functional.dropout(taps.new_ones(rows, 1, width), 0.25, self.training)
        # Words go missing, so that no stance hangs on one familiar word.
        kept_tokens = functional.dropout(taps.new_ones(rows, tokens, 1), 0.05, self.training).clamp(max=1)
        features = torch.tanh(self.project(taps * kept_inputs)) * kept_tokens
        return self.output(torch.cat([features, self.context(features)[0]], -1))


@dataclass(frozen=True)
class Encoded:
    """A conversation's tokens, end to end."""

    taps: Tensor
    targets: stance.Targets


def train(encoder: Network, sets: Sets, recipe: StanceRecipe, seed: int, start: Adapter | None = None) -> Adapter:
    """The reader's weights, going on from those of `start` if it has any."""
    torch.manual_seed(seed)
    random = Random(seed)
    calls = [written_otherwise(each, random) if random.random() < REWRITTEN else each for each in _calls(sets, recipe)]
    if not calls:
        raise ValueError("no set among the recipe's [stance] calls has a stance; add one, or remove [stance]")
    log.info("encoding %d calls for the stance reader", len(calls))
    network = StanceNetwork(encoder.base).to(encoder.words.device)
    if start:
        network.load_state_dict({name.removeprefix("stance."): torch.tensor(each) for name, each in start.items()})
    _fit(network, _batches(encode(encoder, calls), recipe.batch_tokens, random), recipe)
    return {f"stance.{name}": tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def _calls(sets: Sets, recipe: StanceRecipe) -> Iterator[Conversation]:
    for name, count in recipe.calls.items():
        calls = (_assume(call, recipe.assumed.get(name, {})) for call in sets.get(name, []) if not call.held_out)
        yield from islice((call for call in calls if any(span.stance for span in call.spans)), count)


def _assume(call: Conversation, tag_by_role: dict[str, str]) -> Conversation:
    spans = [
        replace(span, stance=(tag,))
        if span.type in STANCE_TYPES and (tag := tag_by_role.get(call.turns[span.turn].role))
        else span
        for span in call.spans
    ]
    return replace(call, spans=spans)


def encode(encoder: Network, calls: list[Conversation]) -> list[Encoded]:
    vocabulary = encoder.base.vocabulary
    windows = [cut(call.turns, vocabulary) for call in calls]
    read = encoder.eval().read(list(chain.from_iterable(windows)))
    return [
        Encoded(torch.cat([taps for _, taps in islice(read, len(own))]).half(), _targets(call, vocabulary))
        for call, own in zip(calls, windows, strict=True)
    ]


def _targets(call: Conversation, vocabulary: Vocabulary) -> stance.Targets:
    tokens = [vocabulary.tokenize(turn.text) for turn in call.turns]
    *firsts, length = accumulate((len(said) + 1 for said in tokens), initial=0)
    placed = [dict(enumerate(said, first)) for said, first in zip(tokens, firsts, strict=True)]
    return stance.targets(length, [(span, covered(span, placed[span.turn])) for span in call.spans])


def _fit(network: StanceNetwork, batches: Iterator[list[list[Encoded]]], recipe: StanceRecipe) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    recent = []
    for step, batch in enumerate(islice(batches, recipe.steps)):
        rows = [torch.cat([call.taps for call in row]) for row in batch]
        taps, targets = pad_sequence(rows, batch_first=True).float(), [call.targets for row in batch for call in row]
        arrays = {name: np.concatenate([getattr(each, name) for each in targets]) for name in ("classes", "weights")}
        arrays["places"] = np.flatnonzero(np.arange(taps.shape[1]) < np.array([[len(row)] for row in rows]))
        classes, weights, places = on_device(arrays, taps.device).values()
        loss = stance_loss(network(taps).flatten(0, 1).index_select(0, places), classes, weights) / len(places)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.25)
        optimiser.param_groups[0]["lr"] = recipe.rate * rate_share(step, recipe.steps)
        optimiser.step()
        recent.append(loss.detach())
        if len(recent) == LOG_STEPS:
            log.info("stance step %d of %d: %.4f", step + 1, recipe.steps, torch.stack(recent).mean())
            recent.clear()


def _batches(calls: list[Encoded], batch_tokens: int, random: Random) -> Iterator[list[list[Encoded]]]:
    """Rows of like length. Some join several calls, since real calls are long and most of one is beside the point."""
    while True:
        unused = iter(random.sample(calls, len(calls)))
        rows = []
        while row := list(islice(unused, random.choice((1, 1, 1, 1, 1, 1, 2, 3, 6)))):
            rows.append((sum(len(call.taps) for call in row), row))
        batches: list[list[list[Encoded]]] = [[]]
        for length, row in sorted(rows, key=lambda each: each[0]):
            if batches[-1] and (len(batches[-1]) + 1) * length > batch_tokens:
                batches.append([])
            batches[-1].append(row)
        yield from random.sample(batches, len(batches))
