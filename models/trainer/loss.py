"""How wrong a batch's logits are, counting only what its labels know."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from . import stance
from .examples import Example
from .recipe import Stage
from .tasks import AGENT, BEGINS, EVENTS, INSIDE, REQUEST, TOPIC, TYPES

MISS_WEIGHT = 1.5
TURN_WEIGHT = 2.0
# A clause has several times a value's tokens, and its edges matter less.
_TYPE_WEIGHTS = torch.tensor([0.4 if kind in EVENTS else 1.0 for kind in TYPES])


def losses(logits: Tensor, batch: list[Example], stage: Stage) -> dict[str, Tensor]:
    """Each task's loss, a token."""
    inside, begins, known = (
        torch.from_numpy(np.concatenate([getattr(each, name) for each in batch]))
        for name in ("inside", "begins", "known")
    )
    entropy = functional.binary_cross_entropy_with_logits
    inside_weights = known * _TYPE_WEIGHTS * (1 + (MISS_WEIGHT - 1) * inside)
    total = {
        "inside": entropy(logits[:, INSIDE], inside, inside_weights, reduction="sum"),
        "begins": entropy(logits[:, BEGINS], begins, 0.5 * inside, reduction="sum"),
        **{name: torch.zeros(()) for name in ("request", "topic", "role")},
    }
    for example, rows in zip(batch, logits.split([len(each.ids) for each in batch]), strict=True):
        for clauses in example.requests:
            by_clause = [_request_loss(rows[clause, REQUEST], stage.request_share) for clause in clauses]
            total["request"] += TURN_WEIGHT * torch.stack(by_clause).min()
        for positions, topic in example.topics:
            weights = rows[positions, REQUEST].detach().sigmoid() + 0.02
            pooled = weights @ rows[positions, TOPIC] / weights.sum()
            total["topic"] += TURN_WEIGHT * functional.cross_entropy(pooled, torch.tensor(topic), label_smoothing=0.02)
        for positions, is_agent in example.agents:
            total["role"] += stage.role_weight * entropy(rows[positions, AGENT].mean(), torch.tensor(float(is_agent)))
    return {name: loss / len(logits) for name, loss in total.items()}


def stance_loss(logits: Tensor, targets: list[stance.Targets]) -> Tensor:
    """Summed over the tokens, which `logits` has end to end."""
    classes = torch.from_numpy(np.concatenate([each.classes for each in targets]))
    weights = torch.from_numpy(np.concatenate([each.weights for each in targets]))
    by_group = [
        functional.cross_entropy(logits[:, columns], classes[:, group], reduction="none", label_smoothing=0.02)
        for group, columns in enumerate(stance.COLUMNS)
    ]
    return (torch.stack(by_group, 1) * weights).sum()


def _request_loss(clause: Tensor, share: float) -> Tensor:
    """A label on a whole turn says that most of some clause is the request, and not which of its words."""
    return functional.softplus(-clause.topk(math.ceil(share * len(clause))).values).mean()
