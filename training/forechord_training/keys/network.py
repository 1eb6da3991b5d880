"""The keyboard listener. One set of weights judges all twelve roots, so all keys are alike."""

import torch
from torch import Tensor, nn

from forechord.engine.listening.beat_notes import CONTEXT, HINDSIGHT
from forechord.theory.alphabet import HORIZON, QUALITIES
from forechord_training.keys.note_features import NOTE_FEATURES, describe_notes
from forechord_training.layers import Dropout, rotations

WIDTH = 144
RECURRENT = 96
_NOTE_WIDTH, _PER_PITCH_CLASS, _BACKWARD = 48, 20, 56
_KINDS = len(QUALITIES) + 1  # what each root is scored for: no-chord, and each quality


def chord_logits(scores: Tensor) -> Tensor:
    """[..., root, no-chord and each quality] to [..., label]."""
    scores = scores.float().transpose(-1, -2)
    return torch.cat([scores[..., 0, :].mean(-1, keepdim=True), scores[..., 1:, :].flatten(-2)], -1)


class Listener(nn.Module):
    """Reads a beat as it goes, reads the last few again, and guesses at the next eight."""

    def __init__(self) -> None:
        super().__init__()
        self.note = nn.Sequential(
            nn.Linear(NOTE_FEATURES, _NOTE_WIDTH),
            nn.ReLU(),
            nn.Linear(_NOTE_WIDTH, _PER_PITCH_CLASS),
            nn.ReLU(),
        )
        self.notes = nn.Linear(12 * _PER_PITCH_CLASS + CONTEXT, WIDTH)
        self.lstm = nn.LSTM(WIDTH, RECURRENT, batch_first=True)
        self.join = nn.Linear(WIDTH + RECURRENT, WIDTH)
        self.rivals = nn.Linear(WIDTH, WIDTH)
        self.judge = nn.Linear(WIDTH, WIDTH)
        self.now = nn.Linear(WIDTH, _KINDS)
        self.ahead = nn.Linear(WIDTH, HORIZON * _KINDS)
        self.backward_lstm = nn.LSTM(WIDTH, _BACKWARD, batch_first=True)
        self.again = nn.Linear(_BACKWARD, _KINDS)
        self.dropout = Dropout(0.06)

    def encode(self, notes: Tensor, context: Tensor) -> Tensor:
        """Notes [..., note, column] to [..., root, width]."""
        features, classes = describe_notes(notes, context)
        seen = rotations((classes.transpose(-1, -2) @ self.note(features) + 1).log())
        context = context.unsqueeze(-2).expand(*seen.shape[:-1], -1)
        return self.dropout(self.notes(torch.cat([seen, context.to(seen.dtype)], -1)).relu())

    def pasts(self, encoded: Tensor) -> Tensor:
        """The state before each beat of [batch, beat, root, width]."""
        batch, beats = encoded.shape[:2]
        states, _ = self.lstm(encoded.transpose(1, 2).flatten(0, 1))
        states = nn.functional.pad(self.dropout(states)[:, :-1], (0, 0, 1, 0))
        return states.view(batch, 12, beats, RECURRENT).transpose(1, 2)

    def judged(self, encoded: Tensor, past: Tensor) -> Tensor:
        """What it makes of this beat so far, for each root, given the state before it."""
        hidden = self.join(torch.cat([encoded, past.to(encoded.dtype)], -1)).relu()
        return hidden + (self.judge(hidden) + self.rivals(hidden.mean(-2, keepdim=True))).relu()

    def reading(self, judged: Tensor) -> Tensor:
        return chord_logits(self.now(judged))

    def guesses(self, judged: Tensor) -> Tensor:
        """Logits [..., step, label]."""
        scores = self.ahead(judged).view(*judged.shape[:-1], HORIZON, _KINDS)
        return chord_logits(scores.transpose(-2, -3))

    def hindsight(self, judged: Tensor) -> Tensor:
        """Logits of each beat of [batch, beat, root, width], knowing those after it."""
        batch, beats = judged.shape[:2]
        later, _ = self.backward_lstm(judged.flip(1).transpose(1, 2).flatten(0, 1))
        later = later.view(batch, 12, beats, _BACKWARD).transpose(1, 2).flip(1)
        return chord_logits(self.now(judged) + self.again(later))


class ListenerStep(nn.Module):
    """`chords` has a row for each of the last beats, this one, and each of the next."""

    INPUTS = ("notes", "context", "recent", "hidden", "cell")
    OUTPUTS = ("chords", "next_recent", "next_hidden", "next_cell")

    def __init__(self, network: Listener) -> None:
        super().__init__()
        self.network = network

    @staticmethod
    def blank_state() -> tuple[Tensor, ...]:
        recurrent = (1, 12, RECURRENT)
        return torch.zeros(HINDSIGHT, 12, WIDTH), torch.zeros(recurrent), torch.zeros(recurrent)

    def forward(
        self, notes: Tensor, context: Tensor, recent: Tensor, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, ...]:
        network = self.network
        encoded = network.encode(notes, context)
        _, state = network.lstm(encoded[:, None], (hidden, cell))
        judged = network.judged(encoded, hidden[0])
        recent = torch.cat([recent, judged[None]])
        rows = (
            network.hindsight(recent[None])[0, :-1],
            network.reading(judged)[None],
            network.guesses(judged),
        )
        return torch.cat(rows).softmax(-1), recent[1:], *state
