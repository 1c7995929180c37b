"""The base encoder with a low-rank adapter and the heads, for training. `graph.py` builds its serving twin."""

from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from . import base, stance
from .tasks import INSIDE, WIDTH
from .tokens import STYLES

Weights = dict[str, Tensor]

STYLE_SCALE = 0.2
"""Word embeddings are small, so what is added to them must move more slowly than the adapter."""


class _MergedProduct(torch.autograd.Function):
    """`inputs @ (frozen + down @ up) + bias`: one full-size product each way, and no full-size weight gradient."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, frozen: Tensor, down: Tensor, up: Tensor, bias: Tensor) -> Tensor:
        merged = torch.addmm(frozen, down, up)
        context.save_for_backward(inputs, merged, down, up)
        return torch.addmm(bias, inputs, merged)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,) = gradients
        inputs, merged, down, up = context.saved_tensors
        for_down = ((gradient @ up.T).T @ inputs).T
        return gradient @ merged.T, None, for_down, (inputs @ down).T @ gradient, gradient.sum(0)


class _Adapted(nn.Module):
    def __init__(self, weights: Weights, names: list[str], rank: int) -> None:
        super().__init__()
        self.frozen = torch.cat([weights[f"{name}.weight"] for name in names]).T.contiguous()
        inputs, outputs = self.frozen.shape
        self.down = nn.Parameter(torch.randn(inputs, rank) * (3 * inputs) ** -0.5)
        self.up = nn.Parameter(torch.zeros(rank, outputs))
        self.bias = nn.Parameter(torch.cat([weights[f"{name}.bias"] for name in names]))

    def forward(self, inputs: Tensor) -> Any:
        return _MergedProduct.apply(inputs, self.frozen, self.down, self.up, self.bias)


def _norm(weights: Weights, name: str) -> nn.Module:
    norm = nn.LayerNorm(base.HIDDEN, base.NORM_EPSILON)
    norm.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm


class _Layer(nn.ModuleDict):
    def __init__(self, weights: Weights, prefix: str, rank: int) -> None:
        super().__init__()
        for name, parts in base.LINEARS.items():
            self[name] = _Adapted(weights, [f"{prefix}.{part}" for part in parts], rank)
        for name, part in base.NORMS.items():
            self[name] = _norm(weights, f"{prefix}.{part}")

    def forward(self, hidden: Tensor, lengths: list[int]) -> Any:
        attended = torch.cat([_attention(window) for window in self["attend"](hidden).split(lengths)])
        hidden = self["mix_norm"](hidden + self["mix"](attended))
        return self["narrow_norm"](hidden + self["narrow"](functional.gelu(self["widen"](hidden))))


def _attention(projected: Tensor) -> Tensor:
    query, key, value = projected.view(1, len(projected), 3, base.HEADS, -1).permute(2, 0, 3, 1, 4)
    return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(-1, base.HIDDEN)


class Network(nn.Module):
    """Reads windows laid end to end, so that no work goes on padding. Its state holds only what is trained."""

    def __init__(self, rank: int) -> None:
        super().__init__()
        weights = load_file(base.WEIGHTS.download())
        self.words = weights["embeddings.word_embeddings.weight"]
        segment = weights["embeddings.token_type_embeddings.weight"][0]
        self.positions = weights["embeddings.position_embeddings.weight"] + segment
        self.roles = nn.Parameter(torch.zeros(STYLES // 4, 1, 1, base.HIDDEN))
        self.capitals = nn.Parameter(torch.zeros(2, 1, base.HIDDEN))
        self.glues = nn.Parameter(torch.zeros(2, base.HIDDEN))
        self.norm = _norm(weights, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(_Layer(weights, f"encoder.layer.{n}", rank) for n in range(base.LAYERS))
        self.head_hidden = nn.Linear(base.HIDDEN, base.HIDDEN)
        self.head_output = nn.Linear(base.HIDDEN, WIDTH)
        self.head_output.bias.data[INSIDE] = -4.5
        # Not exported. It draws out of the encoder what the stance reader will need.
        self.head_stance = nn.Linear(base.HIDDEN, stance.WIDTH)

    def styles(self) -> Tensor:
        return STYLE_SCALE * (self.roles + self.capitals + self.glues).view(STYLES, base.HIDDEN)

    def forward(self, ids: Tensor, styles: Tensor, lengths: list[int]) -> Any:
        return self.logits(self.encode(ids, styles, lengths))

    def encode(self, ids: Tensor, styles: Tensor, lengths: list[int]) -> Tensor:
        positions = torch.cat([self.positions[:length] for length in lengths])
        hidden = self.norm(self.words[ids] + positions + functional.embedding(styles, self.styles()))
        for layer in self.layers:
            hidden = layer(hidden, lengths)
        return functional.dropout(hidden, 0.1, self.training)

    def logits(self, hidden: Tensor) -> Any:
        return self.head_output(functional.gelu(self.head_hidden(hidden)))
