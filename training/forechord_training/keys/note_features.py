"""What the listener is told of each note. It is part of the exported graph."""

import torch
from torch import Tensor

from forechord.engine.listening.beat_notes import PHASE, PUSHED

NOTE_FEATURES = 27
_TOGETHER = 0.12  # beats within which notes are one chord
# Pushed, on the beat, the second sixteenth, straight and swung "and", and the last sixteenth.
_MOMENTS = (-0.4, 0.0, 0.25, 0.5, 0.7, 0.9)


def describe_notes(notes: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
    """Features [..., note, feature], and each heard note's pitch class [..., note, 12].

    Nothing after the context's phase has any effect, so one table serves every moment of a beat.
    """
    pitch, velocity, bass, onset, lifted, ended = notes.unbind(-1)
    now = context[..., PHASE, None]
    heard = ((velocity > 0) & (onset <= now) & ((ended > 0) | (onset >= PUSHED))).float()
    held, ringing = (lifted > now).float(), (ended > now).float()
    lifted, ended = torch.minimum(lifted, now), torch.minimum(ended, now)
    begins = onset.clamp(min=0)
    loudness = (velocity * heard).sum(-1, keepdim=True) / (heard.sum(-1, keepdim=True) + 1e-3)

    others = heard.unsqueeze(-2)
    rise = pitch.unsqueeze(-1) - pitch.unsqueeze(-2)  # [note, other]
    above, below = rise.clamp(0, 1) * others, (-rise).clamp(0, 1) * others
    together = ((onset.unsqueeze(-1) - onset.unsqueeze(-2)).abs() < _TOGETHER).float()
    under, over = (above * together).sum(-1), (below * together).sum(-1)
    steps = (rise.abs() == 1).float() * others

    plain = (
        (pitch - 60) / 16,
        ((58 - pitch) / 14).clamp(0, 1),
        ((pitch - 66) / 14).clamp(0, 1),
        bass,
        (velocity - 70) / 30,
        (velocity - loudness) / 15,
        onset.clamp(-3, 1) / 2,
        (onset < PUSHED).float(),
        2 * (lifted - begins).clamp(min=0),
        2 * (ended - torch.maximum(lifted, begins)).clamp(min=0),
        (lifted - onset).clamp(0, 4).sqrt(),
        held,
        ringing,
        (1 - above.sum(-1)).clamp(min=0),  # the lowest of the beat
        (1 - below.sum(-1)).clamp(min=0),
        (1 - under).clamp(min=0),  # the lowest of its chord
        (1 - over).clamp(min=0),
        (under + over).clamp(max=1),
        (under + over) / 3,
        steps.sum(-1).clamp(max=1),  # a semitone from another, as a passing note is
        now.expand_as(pitch),
    )
    moments = torch.tensor(_MOMENTS, device=notes.device)
    timing = (1 - 4 * (onset.unsqueeze(-1) - moments).abs()).clamp(min=0)
    classes = (pitch.long() % 12).unsqueeze(-1) == torch.arange(12, device=notes.device)
    return torch.cat([torch.stack(plain, -1), timing], -1), classes * heard.unsqueeze(-1)
