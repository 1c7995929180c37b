"""The base encoder with a low-rank adapter and the heads, for training. `graph.py` builds its serving twin."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from . import batch as batching
from . import products, stance
from .base import LINEARS, NORMS, POSITIONS, SEGMENTS, WORDS, Base, standard_name
from .tasks import Heads
from .tokens import STYLES
from .windows import Window

Adapter = dict[str, NDArray[np.float32]]
"""Everything that training changed."""
Batch = dict[str, Tensor]
Weights = dict[str, Tensor]

STYLE_SCALE = 0.2
"""Word embeddings are small, so what is added to them must move more slowly than the adapter."""
READING_WINDOWS = 64


def on_device(arrays: Mapping[str, Any], device: torch.device) -> Batch:
    return {name: torch.as_tensor(array).to(device, non_blocking=True) for name, array in arrays.items()}


class _Adapted(nn.Module):
    def __init__(self, weights: Weights, names: list[str], rank: int) -> None:
        super().__init__()
        frozen = torch.cat([weights[f"{name}.weight"] for name in names]).T.contiguous()
        self.frozen = nn.Buffer(frozen, persistent=False)
        inputs, outputs = frozen.shape
        self.down = nn.Parameter(torch.randn(inputs, rank) * (3 * inputs) ** -0.5)
        self.up = nn.Parameter(torch.zeros(rank, outputs))
        self.bias = nn.Parameter(torch.cat([weights[f"{name}.bias"] for name in names]))
        self.rounded = nn.ModuleList()

    def forward(self, inputs: Tensor) -> Any:
        if self.training and self.rounded:
            return products.Int8.apply(inputs, self.rounded, self.down, self.up, self.bias)
        tensors = (inputs, self.frozen, self.down, self.up, self.bias)
        if self.training and inputs.is_cuda:
            return products.Merged.apply(*(tensor.bfloat16() for tensor in tensors))
        return products.Merged.apply(*tensors)


def _norm(base: Base, weights: Weights, name: str) -> nn.Module:
    norm = nn.LayerNorm(base.hidden, base.norm_epsilon)
    norm.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm


class _Dropout(nn.Dropout):
    """Takes a byte of randomness for each number. PyTorch's own spends a tenth of a CPU's step on drawing more."""

    def forward(self, rows: Tensor) -> Tensor:
        if not (self.training and self.p):
            return rows
        drawn = torch.empty(-(-rows.numel() // 8), dtype=torch.int64, device=rows.device).random_(-(2**63), None)
        dropped = round(256 * self.p)
        kept = drawn.view(torch.uint8)[: rows.numel()].view(rows.shape) >= dropped
        return rows * (kept.view(torch.uint8).to(rows.dtype) * (256 / (256 - dropped)))


class _Layer(nn.ModuleDict):
    def __init__(self, base: Base, weights: Weights, prefix: str, rank: int, dropout: float) -> None:
        super().__init__()
        self.heads = base.heads
        for name, parts in LINEARS.items():
            self[name] = _Adapted(weights, [f"{prefix}.{part}" for part in parts], rank)
        for name, part in NORMS.items():
            self[name] = _norm(base, weights, f"{prefix}.{part}")
        self["drop"] = _Dropout(dropout)

    def forward(self, hidden: Tensor, batch: Batch) -> Any:
        attention = self._padded_attention if hidden.is_cuda else self._attention
        attended = attention(self["attend"](hidden), batch)
        hidden = self["mix_norm"](hidden + self["drop"](self["mix"](attended)))
        return self["narrow_norm"](hidden + self["drop"](self["narrow"](functional.gelu(self["widen"](hidden)))))

    def _attention(self, projected: Tensor, batch: Batch) -> Tensor:
        """Window by window: on a CPU, padding them all to the longest takes three times as long."""
        attended = []
        for window in projected.unflatten(1, (3, self.heads, -1)).split(batch["present"].sum(1).tolist()):
            query, key, value = window[None].permute(2, 0, 3, 1, 4)
            attended.append(functional.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1))
        return torch.cat(attended).flatten(1)

    def _padded_attention(self, projected: Tensor, batch: Batch) -> Tensor:
        present, places = batch["present"], batch["places"]
        padded = projected.new_zeros(present.numel(), projected.shape[1]).index_copy_(0, places, projected)
        query, key, value = padded.view(*present.shape, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        return attended.transpose(1, 2).reshape(present.numel(), -1).index_select(0, places)


class Network(nn.Module):
    """Reads windows laid end to end, so that little work goes on padding. Its state holds only what is trained."""

    def __init__(self, base: Base, heads: Heads, rank: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.base, self.heads = base, heads
        weights = {standard_name(name): tensor.float() for name, tensor in load_file(base.weights.path).items()}
        segment = weights[SEGMENTS][0] if SEGMENTS in weights else 0
        self.words = nn.Buffer(weights[WORDS], persistent=False)
        self.positions = nn.Buffer(weights[POSITIONS][base.first_position :] + segment, persistent=False)
        self.roles = nn.Parameter(torch.zeros(STYLES // 4, 1, 1, base.hidden))
        self.capitals = nn.Parameter(torch.zeros(2, 1, base.hidden))
        self.glues = nn.Parameter(torch.zeros(2, base.hidden))
        self.norm = _norm(base, weights, "embeddings.LayerNorm")
        layers = (_Layer(base, weights, f"encoder.layer.{n}", rank, dropout) for n in range(base.layers))
        self.layers = nn.ModuleList(layers)
        self.head_hidden = nn.Linear(base.hidden, base.hidden)
        self.head_output = nn.Linear(base.hidden, heads.width)
        self.head_output.bias.data[heads.inside] = -4.5
        # Not exported. It draws out of the encoder what the stance reader will need.
        self.head_stance = nn.Linear(base.hidden, stance.WIDTH)

    @classmethod
    def of(cls, base: Base, heads: Heads, adapter: Adapter) -> "Network":
        """The one that gave the adapter, ready to read."""
        network = cls(base, heads, rank=len(adapter["layers.0.attend.up"]))
        state = {name: torch.tensor(array).float() for name, array in adapter.items()}
        styles = state["styles"].view(-1, 2, 2, base.hidden) / STYLE_SCALE
        plain = styles[0, 0, 0]
        state |= {"roles": styles[:, :1, :1], "capitals": styles[0, :, :1] - plain, "glues": styles[0, 0] - plain}
        network.load_state_dict(state, strict=False)
        return network.eval()

    def train_in_int8(self) -> None:
        for each in self.modules():
            if isinstance(each, _Adapted):
                each.rounded = nn.ModuleList(map(products.Int8Matrix, (each.frozen, each.frozen.T)))

    def adapter(self) -> Adapter:
        trained = {name: each for name, each in self.state_dict().items() if "." in name and "head_stance" not in name}
        trained["styles"] = self._styles()
        return {name: tensor.detach().cpu().numpy() for name, tensor in trained.items()}

    def states(self, batch: Batch) -> list[Tensor]:
        """Each token's, before the first layer and after every layer."""
        styles = functional.embedding(batch["styles"], self._styles())
        states = [self.norm(self.words[batch["ids"]] + self.positions[batch["positions"]] + styles)]
        for layer in self.layers:
            states.append(layer(states[-1], batch))
        return states

    def logits(self, hidden: Tensor) -> Any:
        return self.head_output(functional.gelu(self.head_hidden(functional.dropout(hidden, 0.1, self.training))))

    def read(self, windows: list[Window]) -> Iterator[tuple[Tensor, Tensor]]:
        """For each window, the logits and the stance reader's inputs of the tokens that it owns."""
        for first in range(0, len(windows), READING_WINDOWS):
            some = windows[first : first + READING_WINDOWS]
            with torch.no_grad():
                states = self.states(on_device(batching.inputs(some), self.words.device))
                logits, taps = self.logits(states[-1]), torch.cat([states[layer] for layer in self.base.taps], 1)
            for window, start in zip(some, accumulate((len(each.ids) for each in some), initial=0), strict=False):
                owned = slice(start + window.owned.start, start + window.owned.stop)
                yield logits[owned], taps[owned]

    def _styles(self) -> Tensor:
        return STYLE_SCALE * (self.roles + self.capitals + self.glues).view(STYLES, -1)
