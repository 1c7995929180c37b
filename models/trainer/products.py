"""The product of a layer's inputs with its frozen weights and their adapter, which is most of training's work."""

from typing import Any

import torch
from torch import Tensor, nn

_LEVELS = 127


class Merged(torch.autograd.Function):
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


def has_int8_instructions() -> bool:
    """Without them PyTorch multiplies int8 in a plain loop, far more slowly than floats."""
    return torch.backends.mkldnn.is_available() and torch.cpu._is_vnni_supported()


class Int8Matrix(nn.Module):
    """Frozen weights, rounded column by column."""

    def __init__(self, matrix: Tensor) -> None:
        super().__init__()
        levels, scales = _rounded_rows(matrix.T)
        self.levels = nn.Buffer(levels.contiguous().T, persistent=False)
        self.scales = nn.Buffer(scales.T, persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        levels, scales = _rounded_rows(rows)
        sums = torch._int_mm(levels, self.levels)
        return sums.float().mul_(scales).mul_(self.scales)


class Int8(torch.autograd.Function):
    """As `Merged`, with the frozen weights and their transpose in int8. The adapter stays in float."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, frozen: nn.ModuleList, down: Tensor, up: Tensor, bias: Tensor) -> Any:
        narrowed = inputs @ down
        context.save_for_backward(inputs, narrowed, down, up)
        context.transposed = frozen[1]
        return frozen[0](inputs).addmm_(narrowed, up).add_(bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,) = gradients
        inputs, narrowed, down, up = context.saved_tensors
        for_narrowed = gradient @ up.T
        for_inputs = context.transposed(gradient).addmm_(for_narrowed, down.T)
        return for_inputs, None, (for_narrowed.T @ inputs).T, narrowed.T @ gradient, gradient.sum(0)


def _rounded_rows(rows: Tensor) -> tuple[Tensor, Tensor]:
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scales = largest.clamp_min(1e-20) / _LEVELS
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales
