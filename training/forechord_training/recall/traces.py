"""Running comparisons of the present with each earlier beat, and the choice of lags to recall.

Nothing here is learned. A trace is a decaying average of a mismatch, so 0 is a perfect match.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from forechord.engine.frames import LONGEST_COUNT, LONGEST_LAG, METRES
from forechord.theory.alphabet import HORIZON, LABELS, chroma

LABEL, ROOT, QUALITY, MOVE, AGE, BEATS, POSITION, METRE, OPENING = range(9)
DECAYS = (0.0, 0.6, 0.85, 0.95, 0.985)
TESTS = 6
CANDIDATES = 24
_BLOCK = 32  # beats compared at once: enough to be quick, few enough to stay in the cache
_FORM_BARS = (1, 2, 4, 8, 12, 16, 24, 32)


class Candidates(NamedTuple):
    lags: Tensor  # [batch, now, candidate]
    heard: Tensor  # beats up to and with the source beat, plus the horizon
    features: Tensor


class Traces(nn.Module):
    decays: Tensor
    ceilings: Tensor
    distance: Tensor
    blend: Tensor
    lag_bonus: Tensor
    top_bonus: Tensor
    unheard: Tensor

    def __init__(self) -> None:
        super().__init__()
        notes = chroma()
        sizes = np.maximum(notes.sum(1), 1)
        distance = 1 - notes @ notes.T / np.sqrt(np.outer(sizes, sizes))
        np.fill_diagonal(distance, 0)

        # Two ways to fit: as played (chord, root, notes), or in another key (quality, move).
        recency = np.array([0.1, 0.2, 0.25, 0.25, 0.2])
        ways = np.array([[0.3, 0.35, 0, 0, 0.1, 0.25], [0, 0, 0.3, 0.55, 0.15, 0]])
        blend = np.einsum("d,wt->wdt", recency, ways).reshape(2, -1)

        lags = np.arange(1, LONGEST_LAG + 1)
        metres = np.arange(METRES[-1] + 1).clip(1)[:, None]
        whole_bars = lags % metres == 0
        lag_bonus = (
            0.25 * whole_bars
            + 0.05 * (lags % (2 * metres) == 0)
            + 0.05 * (lags % (4 * metres) == 0)
            + 0.6 * (whole_bars & np.isin(lags // metres, _FORM_BARS))
            - 2e-5 * lags  # so that ties fall alike in every runtime
        )

        heard = np.arange(-HORIZON, LONGEST_COUNT + 1)  # beats up to and with the source beat
        unheard = np.array(DECAYS) ** heard.clip(0)[:, None]
        top_bonus = 0.3 * (heard <= HORIZON) - 0.4 * unheard @ recency - 1e3 * (heard == -HORIZON)
        tables = {
            "decays": DECAYS,
            "ceilings": [1 if field in (AGE, BEATS) else np.inf for field in range(BEATS + 1)],
            "distance": distance.ravel(),
            "blend": blend,
            "lag_bonus": lag_bonus,
            "top_bonus": top_bonus,
            "unheard": unheard,
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table, dtype=torch.float32), persistent=False)

    def _compared(self, frames: Tensor) -> Tensor:
        """Frames as [field, ..., beat]. An age or a count matters only for being 0 or not."""
        fields = torch.minimum(frames[..., : BEATS + 1].float(), self.ceilings)
        return fields.movedim(frames.ndim - 1, 0)

    def mismatches(self, now: Tensor, then: Tensor) -> Tensor:
        """Fields [field, ..., 1] against fields [field, ..., lag] give [test, ..., lag]."""
        # Arithmetic on floats: comparisons that yield booleans are several times slower.
        apart = (now[:BEATS] - then[:BEATS]).abs()
        pairs = (now[LABEL] * LABELS + then[LABEL]).int()
        distance = self.distance.index_select(0, pairs.flatten()).view(1, *pairs.shape)
        tests = torch.minimum(torch.cat([apart, distance]), then[BEATS])
        return tests + 1e-12  # or a long match would decay into slow subnormal numbers

    def over(self, frames: Tensor, now: Tensor) -> Candidates:
        """The candidates of whole performances [batch, beat, field], at the chosen beats."""
        batch, length, _ = frames.shape
        fields = self._compared(frames)
        backwards = nn.functional.pad(fields.flip(2), (0, LONGEST_LAG)).contiguous()
        traces = fields.new_zeros(batch, len(DECAYS), TESTS, 0)
        rates, wanted, found = 1 - self.decays[:, None, None], set(now.tolist()), []
        for start in range(0, length, _BLOCK):
            end = min(start + _BLOCK, length)
            lags = min(LONGEST_LAG, max(end + HORIZON, CANDIDATES))
            window = backwards[:, :, length - end : length - start + lags].unfold(2, lags + 1, 1)
            window = window.contiguous()
            tests = self.mismatches(window[..., :1], window[..., 1:]).movedim(0, -2)
            traces = nn.functional.pad(traces, (0, lags - traces.shape[-1]))
            beats = [beat for beat in range(start, end) if beat in wanted]
            kept = traces.new_empty(batch, len(beats), *traces.shape[1:])
            for beat in range(start, end):
                traces.lerp_(tests[:, end - 1 - beat, None], rates)
                if beat in wanted:
                    kept[:, beats.index(beat)] = traces
            found.append(self.candidates(kept.flatten(2, 3), frames[:, beats]))
        return Candidates(*(torch.cat(part, 1) for part in zip(*found)))

    def advance(self, traces: Tensor, history: Tensor) -> Tensor:
        """One beat of `over`. The history is [beat, field], and ends with the present."""
        fields = self._compared(history.flip(0))
        tests = self.mismatches(fields[:, :1], fields[:, 1:])
        return traces + (1 - self.decays[:, None, None]) * (tests - traces)

    @torch.autocast("cpu", enabled=False)
    def candidates(self, traces: Tensor, frame: Tensor) -> Candidates:
        """The most promising lags of traces [batch, now, decay * test, lag]."""
        count = traces.shape[-1]
        lags = torch.arange(1, count + 1, device=traces.device)
        heard = (frame[..., BEATS, None] - lags).clamp(min=-HORIZON) + HORIZON
        misfit = self.blend @ traces
        score = self.lag_bonus[:, :count][frame[..., METRE]] + self.top_bonus[heard]
        score = score - torch.minimum(misfit[..., 0, :], misfit[..., 1, :] + 0.1)
        chosen = score.topk(CANDIDATES, sorted=False).indices
        heard = heard.gather(-1, chosen)
        picked = traces.gather(-1, chosen.unsqueeze(-2).expand(-1, -1, traces.shape[-2], -1))
        picked = picked.transpose(-1, -2)
        share = (1.001 - self.unheard.repeat_interleave(TESTS, 1))[heard]
        # The logarithm tells how long ago the last mismatch was.
        features = torch.cat([2 * picked / share - 1, 0.4 * (picked + 1e-3).log() + 1.5], -1)
        return Candidates(chosen + 1, heard, features)
