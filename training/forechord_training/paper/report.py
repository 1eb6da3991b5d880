"""The paper's Tables 2 to 4 and Figure 3, with its own figures in brackets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import exp
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from forechord.report.tables import table
from forechord.theory.alphabet import ALPHABETS, HORIZON

Results = Mapping[tuple[str, int], Sequence[Mapping[str, float]]]
NAMES = {
    "random": "Random",
    "repeat": "Repeat",
    "9-gram": "9-gram",
    "mlp": "MLP-ED",
    "lstm": "LSTM",
    "multiscale": "Multi-scale ED",
    "recall": "Recall",
    "recall-169": "Recall, hearing all 169",
}
# Carsault et al., 2019, for 25, 85 and 169 chords.
PUBLISHED = {
    "accuracy": {
        "random": "4.00 1.37 0.59",
        "repeat": "34.2 31.6 31.1",
        "9-gram": "40.4 37.8 36.9",
        "mlp": "41.8 37.0 35.2",
        "lstm": "41.8 37.3 36.0",
        "multiscale": "42.3 38.0 36.5",
    },
    "nats": {
        "9-gram": "7.93 13.3 15.7",
        "mlp": "7.45 13.5 16.7",
        "lstm": "7.60 13.3 16.0",
        "multiscale": "7.40 12.9 15.7",
    },
    "rank": {
        "9-gram": "4.13 8.05 10.3",
        "mlp": "3.98 8.08 10.6",
        "lstm": "4.02 7.94 10.2",
        "multiscale": "3.94 7.74 9.99",
    },
    "probabilistic": {
        "9-gram": "1.66 1.61 1.57",
        "mlp": "1.61 1.61 1.58",
        "lstm": "1.60 1.59 1.54",
        "multiscale": "1.59 1.58 1.55",
    },
    "binary": {
        "9-gram": "1.33 1.30 1.28",
        "mlp": "1.28 1.31 1.31",
        "lstm": "1.29 1.30 1.29",
        "multiscale": "1.28 1.29 1.28",
    },
}


def report(results: Results, out: Path) -> Iterator[str]:
    models = list(dict.fromkeys(model for model, _ in results))
    sizes = sorted({size for _, size in results})
    learned = [model for model in models if model not in ("random", "repeat")]

    def mean(model: str, size: int, measure: str) -> float:
        read: Callable[[float], float] = exp if measure == "nats" else float
        return float(np.mean([read(split.get(measure, np.nan)) for split in results[model, size]]))

    def cell(model: str, size: int, measure: str) -> str:
        published = PUBLISHED[measure].get(model, "").split()
        ours = f"{mean(model, size, measure):.{1 if measure == 'accuracy' else 2}f}"
        return f"{ours} ({published[ALPHABETS.index(size)]})" if published else ours

    for title, chosen, measures in (
        ("Table 2: accuracy, %", models, {"accuracy": "Chords"}),
        ("Table 3: perplexity and rank", learned, {"nats": "Perplexity", "rank": "Rank"}),
        (
            "Table 4: Euclidean distance",
            learned,
            {"probabilistic": "Probabilistic", "binary": "Binary"},
        ),
    ):
        header = ["Model", *(f"{name}, {size}" for name in measures.values() for size in sizes)]
        yield table(
            title,
            header,
            ([NAMES[m], *(cell(m, s, x) for x in measures for s in sizes)] for m in chosen),
        )

    columns = {f"+{step}": f"step {step}" for step in range(1, HORIZON + 1)}
    columns |= {"At changes": "changes", "Not yet played": "unplayed"}
    rows = (
        [NAMES[m], *(mean(m, sizes[-1], x) for x in columns.values())]
        for m in models
        if m != "random"
    )
    yield table(f"Accuracy, %, {sizes[-1]} chords", ["Model", *columns], rows)
    yield (
        "Windows that the tune has not yet played: "
        f"{mean(models[-1], sizes[-1], 'unplayed share'):.0f}%."
    )
    if shown := [model for model in ("multiscale", "recall") if model in models]:
        figure = Figure(figsize=(4.6 * len(shown), 3.6), layout="constrained")
        for axes, model in zip(
            figure.subplots(1, len(shown), sharey=True, squeeze=False)[0], shown
        ):
            for beat in range(1, 5):
                values = [
                    mean(model, sizes[0], f"beat {beat} step {s}") for s in range(1, HORIZON + 1)
                ]
                axes.plot(range(1, HORIZON + 1), values, marker="o", label=f"made on beat {beat}")
            axes.set(
                title=f"{NAMES[model]}, {sizes[0]} chords",
                xlabel="Beats ahead",
                ylabel="Accuracy, %",
            )
        axes.legend()
        out.mkdir(parents=True, exist_ok=True)
        figure.savefig(out / "downbeat.png", dpi=80, metadata={"Software": None})
