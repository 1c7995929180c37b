"""How wrong a batch's logits are, counting only what its labels know, and what a teacher says of the rest."""

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.functional import binary_cross_entropy_with_logits as entropy

from . import stance
from .network import Batch
from .tasks import EVENTS, Heads

MISS_WEIGHT = 1.5
TURN_WEIGHT = 2.0
ROLE_WEIGHT = 2.5
CLAUSE_WEIGHT = 0.5
"""A clause has several times a value's tokens, and its edges matter less."""
REQUEST_SHARE = 0.5
"""Where only a request's turn is labelled, how much of one of its clauses must be marked."""
TEACHER_WEIGHT = 0.5
"""Beside a label's 1."""


def losses(logits: Tensor, batch: Batch, heads: Heads) -> dict[str, Tensor]:
    """Each summed over the batch."""
    inside = batch["inside"]
    weights = batch["known"] * _type_weights(heads, logits) * (1 + (MISS_WEIGHT - 1) * inside)
    total = {
        "inside": entropy(logits[:, heads.inside], inside, weights, reduction="sum"),
        "begins": entropy(logits[:, heads.begins], batch["begins"], 0.5 * inside, reduction="sum"),
    }
    if heads.topics:
        request = logits[:, heads.types.index("request")]
        pooled = _pooled(logits[:, heads.topic], batch["topic_tokens"], request.detach().sigmoid() + 0.02)
        topic = functional.cross_entropy(pooled, batch["topics"], label_smoothing=0.02, reduction="sum")
        total |= {"request": TURN_WEIGHT * _request_loss(request, batch), "topic": TURN_WEIGHT * topic}
    if heads.roles:
        pooled = _pooled(logits[:, heads.agent, None], batch["turn_tokens"], batch["owned"])
        total["role"] = ROLE_WEIGHT * entropy(pooled[:, 0], batch["agents"], reduction="sum")
    return total


def teacher_loss(logits: Tensor, taught: Tensor, batch: Batch, heads: Heads) -> Tensor:
    """Towards the teacher's logits for every type, also those that a set does not label."""
    owned, inside = batch["owned"][:, None], taught[:, heads.inside].sigmoid()
    spans = entropy(logits[:, heads.inside], inside, owned * _type_weights(heads, logits), reduction="sum")
    begins = entropy(logits[:, heads.begins], taught[:, heads.begins].sigmoid(), 0.5 * owned * inside, reduction="sum")
    total = spans + begins
    if heads.topics:
        topics = functional.cross_entropy(logits[:, heads.topic], taught[:, heads.topic].softmax(1), reduction="none")
        total = total + 0.2 * (topics * batch["owned"] * inside[:, heads.types.index("request")]).sum()
    return TEACHER_WEIGHT * total


def stance_loss(logits: Tensor, classes: Tensor, weights: Tensor) -> Tensor:
    """Summed over the tokens, which all three have end to end."""
    by_group = [
        functional.cross_entropy(logits[:, columns], classes[:, group], reduction="none", label_smoothing=0.02)
        for group, columns in enumerate(stance.COLUMNS)
    ]
    return (torch.stack(by_group, 1) * weights).sum()


def _type_weights(heads: Heads, like: Tensor) -> Tensor:
    weights = torch.tensor([CLAUSE_WEIGHT if kind in EVENTS else 1.0 for kind in heads.types])
    return weights.to(like.device, non_blocking=True)


def _gathered(rows: Tensor, groups: Tensor) -> Tensor:
    """What padding gets is arbitrary. Spread over the rows, its gradients do not queue for one."""
    spread = torch.arange(groups.numel(), device=groups.device) % max(1, len(rows))
    return rows.index_select(0, groups.flatten().where(groups.flatten() >= 0, spread)).unflatten(0, groups.shape)


def _pooled(rows: Tensor, groups: Tensor, weights: Tensor) -> Tensor:
    """Each group's weighted mean of its tokens' rows."""
    shares = (_gathered(weights, groups) * (groups >= 0))[..., None]
    return (_gathered(rows, groups) * shares).sum(1) / shares.sum(1)


def _request_loss(logits: Tensor, batch: Batch) -> Tensor:
    """A label on a whole turn says that most of some clause is the request, and not which of its words."""
    tokens, turns = batch["clause_tokens"], batch["turn_clauses"]
    best_first = _gathered(logits, tokens).masked_fill(tokens < 0, -1e4).sort(descending=True).values
    needed = (REQUEST_SHARE * (tokens >= 0).sum(1)).ceil()
    counting = torch.arange(tokens.shape[1], device=tokens.device) < needed[:, None]
    by_clause = (functional.softplus(-best_first) * counting).sum(1) / needed
    return _gathered(by_clause, turns).masked_fill(turns < 0, 1e4).amin(1).sum()
