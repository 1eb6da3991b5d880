"""AdamW, with Muon's orthogonalised updates for chosen matrices: they need fewer steps."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95


class Optimiser:
    def __init__(self, model: nn.Module, matrices: Iterable[Tensor], decay: float) -> None:
        self.matrices = list(matrices)
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]
        self.decay = decay
        taken = set(map(id, self.matrices))
        rest = [p for p in model.parameters() if p.requires_grad and id(p) not in taken]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=decay, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for matrix, momentum in zip(self.matrices, self.momenta):
            if matrix.grad is not None:
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                scale = 0.2 * max(matrix.shape) ** 0.5  # the size of an Adam update
                matrix.mul_(1 - rate * self.decay).sub_(update, alpha=rate * scale)

    def tensors(self) -> dict[str, Tensor]:
        adam = self.adam.state_dict()["state"]
        return {f"muon.{index}": value for index, value in enumerate(self.momenta)} | {
            f"adam.{index}.{name}": value for index in adam for name, value in adam[index].items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        adam: dict[int, dict[str, Tensor]] = {}
        for key, value in tensors.items():
            kind, index, *name = key.split(".")
            if kind == "muon":
                self.momenta[int(index)].copy_(value)
            else:
                adam.setdefault(int(index), {})[name[0]] = value
        self.adam.load_state_dict(self.adam.state_dict() | {"state": adam})


def hidden_matrices(model: nn.Module) -> list[Tensor]:
    layers = (layer for layer in model.modules() if isinstance(layer, nn.Linear | nn.LSTM))
    return [p for layer in layers for p in layer.parameters() if p.ndim == 2 and min(p.shape) > 40]


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near one."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = wide @ wide.T
        wide = torch.addmm(
            wide, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445
        )
    return wide.T if tall else wide
