"""The keyboard listener. One set of weights judges all twelve roots, so all keys are alike."""

import torch
from torch import Tensor, nn

from forechord.engine.listening.keyboard import CONTEXT, FEATURES
from forechord.theory.alphabet import QUALITIES
from forechord_training.layers import Dropout, rotations

WIDTH = 160
RECURRENT = 96


class Listener(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.notes = nn.Linear(12 * FEATURES + CONTEXT, WIDTH)
        self.lstm = nn.LSTM(WIDTH, RECURRENT, batch_first=True)
        self.join = nn.Linear(WIDTH + RECURRENT, WIDTH)
        self.rivals = nn.Linear(WIDTH, WIDTH)
        self.judge = nn.Linear(WIDTH, WIDTH)
        self.qualities = nn.Linear(WIDTH, len(QUALITIES) + 1)
        self.dropout = Dropout(0.12)

    def encode(self, features: Tensor, context: Tensor) -> Tensor:
        """[..., pitch class, feature] to [..., root, width]."""
        seen = rotations(features)
        context = context.unsqueeze(-2).expand(*seen.shape[:-1], -1)
        return self.dropout(self.notes(torch.cat([seen, context.to(seen.dtype)], -1)).relu())

    def read(self, encoded: Tensor, past: Tensor) -> Tensor:
        """Logits of the labels, from this beat so far and the state before it."""
        hidden = self.join(torch.cat([encoded, past.to(encoded.dtype)], -1)).relu()
        hidden = (self.judge(hidden) + self.rivals(hidden.mean(-2, keepdim=True))).relu()
        logits = self.qualities(hidden).float().transpose(-1, -2)
        return torch.cat(
            [logits[..., 0, :].mean(-1, keepdim=True), logits[..., 1:, :].flatten(-2)], -1
        )

    def pasts(self, encoded: Tensor) -> Tensor:
        """The state before each beat of [batch, beat, root, width]."""
        batch, beats = encoded.shape[:2]
        states, _ = self.lstm(encoded.transpose(1, 2).flatten(0, 1))
        states = nn.functional.pad(self.dropout(states)[:, :-1], (0, 0, 1, 0))
        return states.view(batch, 12, beats, RECURRENT).transpose(1, 2)


class ListenerStep(nn.Module):
    INPUTS = ("features", "context", "hidden", "cell")
    OUTPUTS = ("chords", "next_hidden", "next_cell")

    def __init__(self, network: Listener) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor, context: Tensor, hidden: Tensor, cell: Tensor) -> tuple:
        encoded = self.network.encode(features, context)
        _, state = self.network.lstm(encoded[:, None], (hidden, cell))
        return self.network.read(encoded, hidden[0]).softmax(-1), *state
