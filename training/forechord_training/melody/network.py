"""The learned emission, and the HMM's forward step around it."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from forechord.harmoniser.live import MODULATION
from forechord.harmoniser.melody_features import CONTEXT
from forechord.theory.alphabet import LABELS, QUALITIES
from forechord_training.layers import Dropout, rotations

WIDTH = 96


class Emission(nn.Module):
    """Log probabilities of the labels, from weights that all twelve roots share."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.notes = nn.Linear(12 * features + CONTEXT, WIDTH)
        self.rivals = nn.Linear(WIDTH, WIDTH)
        self.judge = nn.Linear(WIDTH, WIDTH)
        self.qualities = nn.Linear(WIDTH, len(QUALITIES))
        self.dropout = Dropout(0.15)

    def forward(self, features: Tensor, context: Tensor) -> Tensor:
        seen = rotations(self.dropout(features))
        context = context.unsqueeze(-2).expand(*seen.shape[:-1], -1)
        hidden = self.dropout(self.notes(torch.cat([seen, context], -1)).relu())
        hidden = (self.judge(hidden) + self.rivals(hidden.mean(-2, keepdim=True))).relu()
        logits = self.qualities(hidden).float().transpose(-1, -2).flatten(-2)
        return torch.cat([logits[..., :1] * 0 - 30, logits.log_softmax(-1)], -1)


class Committee(nn.Module):
    """The mean opinion of several networks: one alone is at the mercy of a small corpus."""

    def __init__(self, members: Iterable[Emission]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, features: Tensor, context: Tensor) -> Tensor:
        opinions = torch.stack([member(features, context) for member in self.members])
        return opinions.mean(0).log_softmax(-1)


class FilterStep(nn.Module):
    """One beat of forward filtering. The style's tables are inputs, so one graph runs any style."""

    INPUTS = (
        "features",
        "context",
        "heard",
        "states",
        "labels",
        "changes",
        "restless",
        "usual",
        "notes",
        "weights",
    )
    OUTPUTS = ("next_states", "chords", "following", "emission")

    def __init__(self, network: Emission) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, features: Tensor, context: Tensor, heard: Tensor, states: Tensor, *tables: Tensor
    ) -> tuple:
        labels, changes, restless, usual, notes, weights = tables
        carried, present, rarity, counted = weights.unbind()
        learned = self.network(features, context)[labels] - rarity * usual
        emission = carried * learned + counted * (notes @ heard)[labels]

        def normalised(values: Tensor) -> Tensor:
            return values / values.sum()

        def by_label(values: Tensor) -> Tensor:
            return torch.zeros(LABELS).scatter_add(0, labels.flatten(), values.flatten())

        states = states + MODULATION * (states.sum(0) - states)
        moving = states * (context[:3] @ restless)
        states = normalised((states - moving + moving @ changes) * emission.exp()) + 1e-20
        reading = normalised(states * (present * (learned + rarity * usual)).exp())
        moving = reading * restless[:, None]
        following = reading - moving + moving @ changes
        return (
            states,
            by_label(reading),
            torch.stack([by_label(row) for row in following]),
            emission,
        )
