"""Muon: momentum with each weight matrix's step made orthogonal. It needs fewer steps than Adam.

torch.optim.Muon takes no convolutions, and computes in bfloat16, which most CPUs only emulate.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
ADAMS_STEP = 0.2  # its usual root mean square, so that one rate serves both
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


def orthogonal(matrix: Tensor) -> Tensor:
    """The same directions, with every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        mix = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, mix, matrix, beta=linear)
    return matrix


class Muon(torch.optim.Adam):
    """Biases and the gains of norms are left to Adam, and do not decay."""

    def __init__(self, parameters: Sequence[nn.Parameter], decay: float) -> None:
        matrices = [part for part in parameters if part.squeeze().ndim > 1]
        vectors = [part for part in parameters if part.squeeze().ndim <= 1]
        super().__init__([{"params": vectors}, {"params": matrices}], foreach=True)
        self.decay = decay

    @torch.no_grad()
    def step(self) -> None:
        group = self.param_groups[1]
        for weights in group["params"]:
            state = self.state[weights]
            if not state:  # Adam expects a step count in every state that it loads
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(weights))
            state["momentum"].lerp_(weights.grad, 1 - MOMENTUM)
            step = orthogonal(weights.grad.lerp(state["momentum"], MOMENTUM).flatten(1))
            length = group["lr"] * ADAMS_STEP * max(step.shape) ** 0.5
            weights.mul_(1 - group["lr"] * self.decay).sub_(step.view_as(weights), alpha=length)
            weights.grad = None  # so that Adam passes over it
        super().step()
