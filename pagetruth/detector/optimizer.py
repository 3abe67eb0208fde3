"""The Muon optimizer, for convolutions. In short runs it learns far faster than AdamW."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.9, 0.05
# The Newton-Schulz iteration's steps and coefficients, as published with Muon.
_ROUNDS, _COEFFICIENTS = 5, (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """torch's Muon takes only matrices, and computes in a precision that most CPUs lack."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                speed = self.state[weight].setdefault("speed", torch.zeros_like(weight))
                speed.lerp_(weight.grad, 1 - _MOMENTUM)
                update = _orthogonal(weight.grad.lerp(speed, _MOMENTUM).flatten(1))
                size = 0.2 * max(update.shape) ** 0.5  # the size of an AdamW step at this rate
                weight.mul_(1 - group["lr"] * _DECAY)
                weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * size)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = _COEFFICIENTS
    matrix = matrix / (torch.linalg.norm(matrix) + 1e-12)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
