"""The paper's three networks. Each maps labels [batch, 8] to logits [batch, 8, alphabet]."""

import torch
from torch import Tensor, nn

from forechord.theory.alphabet import HORIZON
from forechord_training.layers import Dropout

HIDDEN = 500
BOTTLENECK = 50
DROPOUT = 0.5
SCALES = (2, 4)


def _block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        *(nn.Linear(inputs, HIDDEN), nn.ReLU(), Dropout(DROPOUT)),
        *(nn.Linear(HIDDEN, HIDDEN), nn.ReLU(), Dropout(DROPOUT)),
        nn.Linear(HIDDEN, outputs),
    )


def aggregate(labels: Tensor, alphabet: int, scale: int) -> Tensor:
    """One-hot chords, summed over each `scale` beats, and flattened."""
    bags = labels.reshape(-1, HORIZON // scale, scale)
    counts = torch.zeros(bags.shape[0], HORIZON // scale, alphabet, device=labels.device)
    return counts.scatter_add(2, bags, torch.ones_like(bags, dtype=counts.dtype)).flatten(1)


class EncoderDecoder(nn.Module):
    """At scale 1, the paper's MLP-ED."""

    def __init__(self, alphabet: int, scale: int = 1) -> None:
        super().__init__()
        self.alphabet, self.scale = alphabet, scale
        self.encoder = _block(HORIZON // scale * alphabet, BOTTLENECK)
        self.decoder = _block(BOTTLENECK, HORIZON // scale * alphabet)

    def forward(self, past: Tensor) -> Tensor:
        code = self.encoder(aggregate(past, self.alphabet, self.scale))
        return self.decoder(code).view(-1, HORIZON // self.scale, self.alphabet)


class MultiScale(nn.Module):
    def __init__(self, alphabet: int) -> None:
        super().__init__()
        self.alphabet = alphabet
        self.coarse = nn.ModuleList(_block(HORIZON // n * alphabet, BOTTLENECK) for n in SCALES)
        self.coarse.requires_grad_(False)
        self.encoder = _block(HORIZON * alphabet, BOTTLENECK)
        self.decoder = _block((len(SCALES) + 1) * BOTTLENECK, HORIZON * alphabet)

    def forward(self, past: Tensor) -> Tensor:
        self.coarse.eval()  # frozen, so no dropout
        codes = [
            encoder(aggregate(past, self.alphabet, scale))
            for encoder, scale in zip((self.encoder, *self.coarse), (1, *SCALES))
        ]
        return self.decoder(torch.cat(codes, 1)).view(-1, HORIZON, self.alphabet)


class Seq2Seq(nn.Module):
    def __init__(self, alphabet: int, width: int) -> None:
        super().__init__()
        self.chords = nn.Embedding(alphabet, width // 2)
        self.encoder = nn.LSTM(width // 2, width, 2, batch_first=True)
        self.decoder = nn.LSTM(width // 2, width, 2, batch_first=True)
        # The paper drops half of 500 units. A narrower layer can spare fewer.
        self.output = nn.Sequential(
            Dropout(DROPOUT * min(width / HIDDEN, 1)), nn.Linear(width, alphabet)
        )

    def forward(self, past: Tensor, teacher: Tensor | None = None) -> Tensor:
        """The decoder is fed the true chords if given, and otherwise its own."""
        _, state = self.encoder(self.chords(past))
        last = past[:, -1:]
        if teacher is not None:
            fed = self.chords(torch.cat([last, teacher[:, :-1]], 1))
            return self.output(self.decoder(fed, state)[0])
        steps = []
        for _ in range(HORIZON):
            hidden, state = self.decoder(self.chords(last), state)
            steps.append(self.output(hidden))
            last = steps[-1].argmax(-1)
        return torch.cat(steps, 1)
