"""Small layers that the networks share."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout that draws eight masks' worth of bits at once: torch's is slow on a CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropped = round(256 * rate)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.dropped:
            return values
        words = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device)
        noise = words.random_(-(2**63), None).view(torch.uint8)[: values.numel()]
        kept = (noise >= self.dropped).view(values.shape).to(values.dtype)
        return values * kept.mul_(256 / (256 - self.dropped))


class Residual(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            Dropout(dropout),
            nn.Linear(2 * width, width),
        )

    def forward(self, values: Tensor) -> Tensor:
        return values + self.layers(values)


def rotations(features: Tensor) -> Tensor:
    """[..., pitch class, feature] as each of the twelve roots sees it: [..., root, flat]."""
    steps = torch.arange(12, device=features.device)
    turned = features.index_select(-2, ((steps[:, None] + steps) % 12).flatten())
    return turned.view(*features.shape[:-2], 12, -1)
