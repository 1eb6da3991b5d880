"""The recall network: a trunk forecasts from style, and attention copies from the performance.

Every chord inside is relative to the latest root, so all keys are alike.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from forechord.engine.frames import LONGEST_AGE, LONGEST_COUNT, LONGEST_LAG, METRES, Frame
from forechord.theory import alphabet
from forechord.theory.alphabet import HORIZON, LABELS, TRANSPOSED
from forechord_training.layers import Dropout, Residual
from forechord_training.recall.traces import (
    AGE,
    BEATS,
    DECAYS,
    LABEL,
    METRE,
    OPENING,
    POSITION,
    ROOT,
    TESTS,
    Candidates,
    Traces,
)

WIDTH = 256
RECURRENT = 128
SCORER = 96
NOTE = 16  # numbers that the trunk leaves on each beat for later recall
LOOK_BACK = (0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 13, 15)
HISTOGRAM_DECAYS = (0.85, 0.96, 0.993)
_IMPOSSIBLE = -1e4


class Output(NamedTuple):
    chords: Tensor  # log probabilities [batch, now, step, relative label]
    base: Tensor  # the same, from the trunk alone
    key: Tensor  # logits [batch, now, relative key]


def _chord_parts() -> Tensor:
    """Each label as its root, its quality and its notes, so that rare chords share weights."""
    roots = np.eye(12)[alphabet.ROOT] * (np.arange(LABELS) > 0)[:, None]
    qualities = np.eye(len(alphabet.QUALITIES) + 1)[alphabet.QUALITY]
    return torch.tensor(np.hstack([roots, qualities, alphabet.chroma() / 2]), dtype=torch.float32)


class ChordLogits(nn.Module):
    parts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("parts", _chord_parts(), persistent=False)
        self.rank = 96
        self.spread = nn.Linear(WIDTH, HORIZON * self.rank)
        self.own = nn.Parameter(torch.zeros(LABELS, self.rank))
        self.shared = nn.Parameter(0.03 * torch.randn(self.parts.shape[1], self.rank))

    def forward(self, state: Tensor) -> Tensor:
        steps = self.spread(state).view(*state.shape[:-1], HORIZON, self.rank)
        return steps @ (self.own + self.parts @ self.shared).T


class Trunk(nn.Module):
    relative: Tensor
    absolute: Tensor
    parts: Tensor
    decays: Tensor

    def __init__(self, dropout: float) -> None:
        super().__init__()
        slots = len(LOOK_BACK) + 1
        tables = {
            "relative": torch.tensor(TRANSPOSED[-np.arange(12)]),
            "absolute": torch.tensor(TRANSPOSED),
            "parts": _chord_parts(),
            "decays": torch.tensor(HISTOGRAM_DECAYS),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)
        self.recent = nn.Linear(slots * self.parts.shape[1], WIDTH)
        self.histograms = nn.Linear(len(HISTOGRAM_DECAYS) * LABELS, WIDTH)
        self.place = nn.Embedding((METRES[-1] + 1) ** 2, WIDTH)
        self.age = nn.Embedding(LONGEST_AGE + 1, WIDTH)
        self.bar = nn.Embedding(73, WIDTH)
        for embedding in (self.place, self.age, self.bar):
            nn.init.normal_(embedding.weight, std=0.1)
        self.before = Residual(WIDTH, dropout)
        self.lstm = nn.LSTM(WIDTH, RECURRENT, batch_first=True)
        self.merge = nn.Linear(RECURRENT, WIDTH)
        self.after = Residual(WIDTH, dropout)
        self.norm = nn.LayerNorm(WIDTH)
        self.dropout = Dropout(dropout)

    def count(self, histograms: Tensor, played: Tensor) -> Tensor:
        # The floor keeps long-unheard chords from decaying into slow subnormal numbers.
        return histograms + (1 - self.decays[:, None]) * (played + 1e-12 - histograms)

    def forward(
        self, frame: Tensor, recent: Tensor, histograms: Tensor, carried: tuple | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        root, metre = frame[..., ROOT], frame[..., METRE]
        chords = torch.cat([recent, frame[..., OPENING, None]], -1)
        chords = self.relative.flatten()[root[..., None] * LABELS + chords]
        turned = self.absolute[root].unsqueeze(-2).expand_as(histograms)
        bar = (frame[..., BEATS] - 1).clamp(min=0) // metre
        bar = torch.where(bar < 64, bar, 64 + bar % 8)
        bar = torch.where(frame[..., BEATS] < LONGEST_COUNT, bar, 72)
        state = (
            self.recent(functional.embedding(chords, self.parts).flatten(-2))
            + self.histograms(3 * histograms.gather(-1, turned).flatten(-2).sqrt())
            + self.place(metre * (METRES[-1] + 1) + frame[..., POSITION])
            + self.age(frame[..., AGE])
            + self.bar(bar)
        )
        state = self.before(self.dropout(state))
        remembered, carried = self._stepped(state, *carried) if carried else self.lstm(state)
        state = self.after(state + self.merge(self.dropout(remembered)))
        assert carried is not None
        return self.norm(state), carried

    def _stepped(self, state: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, tuple]:
        """One beat of the LSTM, written as plain layers so that they can be multiplied in bytes."""
        forward, recurrent, forward_bias, recurrent_bias = self.lstm.parameters()
        gates = functional.linear(state, forward, forward_bias)
        gates = gates + functional.linear(hidden, recurrent, recurrent_bias)
        admit, keep, news, show = gates.split(RECURRENT, -1)
        cell = keep.sigmoid() * cell + admit.sigmoid() * news.tanh()
        hidden = show.sigmoid() * cell.tanh()
        return hidden, (hidden, cell)


class Recall(nn.Module):
    """`forward` reads whole performances; `RecallStep` runs the same weights a beat at a time."""

    ahead: Tensor
    lag_kind: Tensor

    def __init__(self, dropout: float = 0.2) -> None:
        super().__init__()
        lags = np.arange(LONGEST_LAG + 1)
        metres = np.arange(METRES[-1] + 1).clip(1)[:, None]
        bars = lags // metres
        bars = np.where(bars <= 72, bars, 73 + bars % 8)
        lag_kind = np.where(lags % metres == 0, bars, 81 + np.minimum(lags, 16))
        # A lag shorter than the horizon wraps round, as a vamp does.
        ahead = np.arange(HORIZON) % lags.clip(1)[:, None] + 1 - lags[:, None]
        self.register_buffer("lag_kind", torch.tensor(lag_kind).flatten(), persistent=False)
        self.register_buffer("ahead", torch.tensor(ahead), persistent=False)

        self.traces = Traces()
        self.trunk = Trunk(dropout)
        self.dropout = Dropout(dropout)
        self.base = ChordLogits()
        self.key = nn.Linear(WIDTH, 24)
        self.note = nn.Linear(WIDTH, 2 * NOTE + 1)
        self.lag = nn.Embedding(98, 16)
        self.source = nn.Embedding(12 * 14, 16)
        self.evidence = nn.Linear(2 * len(DECAYS) * TESTS + 3 * NOTE + 32, SCORER)
        self.query = nn.Linear(WIDTH, SCORER + NOTE)
        self.rivals = nn.Linear(SCORER, SCORER)
        self.weigh = nn.Linear(SCORER, SCORER)
        self.score = nn.Linear(SCORER, 2 * HORIZON)
        self.gates = nn.Linear(WIDTH + SCORER, 2 * HORIZON)
        self.summary = nn.Linear(LABELS, 32)
        self.reconsider = nn.Linear(WIDTH + SCORER + HORIZON * 33, WIDTH)
        self.adjust = ChordLogits()

    def forward(self, frames: Tensor, now: Tensor) -> Output:
        """Forecasts at the beats `now` of frames [batch, beat, field]."""
        length, labels = frames.shape[1], frames[..., LABEL]
        padded = functional.pad(labels, (LOOK_BACK[-1], 0))
        recent = torch.stack(
            [padded[:, LOOK_BACK[-1] - lag :][:, :length] for lag in LOOK_BACK], -1
        )
        played = torch.eye(LABELS, device=frames.device)[labels]
        histograms = [played.new_zeros(len(frames), len(HISTOGRAM_DECAYS), LABELS)]
        for beat in range(length):
            histograms.append(self.trunk.count(histograms[-1], played[:, beat, None]))
        state, _ = self.trunk(frames, recent, torch.stack(histograms[1:], 1))
        candidates = self.traces.over(frames, now)
        return self.forecast(frames, self.note(state), now, state[:, now], candidates)

    def forecast(
        self, frames: Tensor, notes: Tensor, now: Tensor, state: Tensor, candidates: Candidates
    ) -> Output:
        batch, length, _ = frames.shape
        frame = frames[:, now]
        lags, heard, features = candidates
        first = length * torch.arange(batch, device=frames.device)[:, None, None]
        present = first + now[:, None]
        notes, labels = notes.flatten(0, 1), frames[..., LABEL].flatten()

        # Beats before the top of the tune are read from anywhere, and masked.
        usable, started = (heard > 0)[..., None], heard > HORIZON
        source = (present - lags).clamp(min=0)
        offsets = functional.embedding(lags, self.ahead)
        voted = (present[..., None] + offsets).clamp(min=0)
        sounded = frame[..., BEATS, None, None] + offsets > 0
        root = frame[..., ROOT, None]
        root_then = torch.where(started, frames[..., ROOT].flatten()[source], root)
        roots = torch.stack([root.expand_as(root_then), root_then], -1)
        votes = self.trunk.relative.flatten()[
            roots[..., None] * LABELS + labels[voted][..., None, :]
        ]
        votes = votes.flatten(2, 3).transpose(-1, -2)  # [batch, now, step, candidate * way]

        state = self.dropout(state)
        query, probe = self.query(state).split([SCORER, NOTE], -1)
        then = functional.embedding(source, notes[:, :NOTE]) * started[..., None]
        after = functional.embedding(voted[..., -1], notes[:, NOTE:-1]) * sounded[..., -1:]
        depth = (heard.clamp(max=128).float().sqrt() * 1.2).long()
        evidence = (
            features,
            then,
            then * probe[:, :, None],
            after,
            self.lag(self.lag_kind[frame[..., METRE, None] * (LONGEST_LAG + 1) + lags]),
            self.source(12 * depth + (root - root_then + 12) % 12),
        )
        hidden = self.evidence(torch.cat([part.to(query.dtype) for part in evidence], -1))
        hidden = functional.relu(hidden + query[:, :, None])
        field = (usable.transpose(-1, -2).to(hidden.dtype) @ hidden).squeeze(2) / 8
        hidden = functional.relu(self.weigh(hidden) + self.rivals(field)[:, :, None])
        scores = self.score(hidden).float().view(*lags.shape, 2, HORIZON)
        trust = torch.where(sounded, notes[:, -1].float()[voted], _IMPOSSIBLE)
        scores = (scores + trust[..., None, :]).flatten(2, 3).transpose(-1, -2)

        base = self.base(state).float().log_softmax(-1)
        context = torch.cat([state.to(field.dtype), field], -1)
        abstain, taste = self.gates(context).float().unsqueeze(-1).split(HORIZON, 2)
        scores = scores + (0.3 + 0.2 * taste) * base.gather(-1, votes)
        attention = torch.cat([abstain + 2, scores], -1).softmax(-1)
        mixed = (attention[..., :1] * base.exp()).scatter_add(-1, votes, attention[..., 1:])

        gist = torch.cat([self.summary(3 * mixed), attention[..., :1].to(field.dtype)], -1)
        second = functional.relu(self.reconsider(torch.cat([context, gist.flatten(2)], -1)))
        logits = (mixed + 1e-7).log() + self.adjust(self.dropout(second))
        return Output(logits.log_softmax(-1), base, self.key(state).float())


class RecallStep(nn.Module):
    """One beat in constant time and memory: a frame and a state in, a forecast and a state out."""

    INPUTS = ("frame", "history", "notes", "traces", "histograms", "hidden", "cell")
    OUTPUTS = ("chords", "key", *(f"next_{name}" for name in INPUTS[1:]))

    def __init__(self, network: Recall) -> None:
        super().__init__()
        self.network = network

    @staticmethod
    def blank_state() -> tuple[Tensor, ...]:
        return (
            torch.zeros(LONGEST_LAG + 1, len(Frame._fields), dtype=torch.int64),
            torch.zeros(LONGEST_LAG + 1, 2 * NOTE + 1),
            torch.zeros(len(DECAYS), TESTS, LONGEST_LAG),
            torch.zeros(len(HISTOGRAM_DECAYS), LABELS),
            torch.zeros(1, 1, RECURRENT),
            torch.zeros(1, 1, RECURRENT),
        )

    def forward(self, frame: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        history, notes, traces, histograms, hidden, cell = state
        network, trunk = self.network, self.network.trunk
        # In onnxruntime, a split is a little quicker than a slice.
        history = torch.cat([history.split([1, LONGEST_LAG])[1], frame[None]])
        traces = network.traces.advance(traces, history)
        played = (torch.arange(LABELS) == frame[LABEL]).float()
        histograms = trunk.count(histograms, played)
        recent = history[LONGEST_LAG - torch.tensor(LOOK_BACK)][:, LABEL]
        now, (hidden, cell) = trunk(
            frame[None], recent[None], histograms[None], (hidden[0], cell[0])
        )
        notes = torch.cat([notes.split([1, LONGEST_LAG])[1], network.note(now)])
        output = network.forecast(
            history[None],
            notes[None],
            torch.tensor([LONGEST_LAG]),
            now[None],
            network.traces.candidates(traces.view(1, 1, -1, LONGEST_LAG), frame[None, None]),
        )
        root = frame[ROOT]
        chords = output.chords[0, 0].exp()[:, trunk.relative[root]]
        key = output.key.softmax(-1).view(2, 12)[:, (torch.arange(12) + 12 - root) % 12].flatten()
        return chords, key, history, notes, traces, histograms, hidden[None], cell[None]
