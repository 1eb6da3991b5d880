"""forechord demo."""

import sys
import time
import webbrowser
from collections.abc import Iterator

import click
from rich.console import Console

from forechord.cli import options
from forechord.client import Client
from forechord.formats.book import DEMO_TUNES
from forechord.formats.text_chart import parse_chart
from forechord.report.scoring import CALLED_AHEAD
from forechord.theory.alphabet import HARTE, parse_label
from forechord.theory.score import Chart
from forechord.theory.spelling import label_names


@click.command()
@click.option(
    "--tune",
    type=click.Choice(sorted(path.stem for path in DEMO_TUNES.glob("*.txt"))),
    default="last-tram-home",
)
@click.option("--choruses", type=click.IntRange(1, 1000), default=3)
@click.option(
    "--tempo",
    type=click.IntRange(0, 2000),
    help="BPM; 0 is as fast as it can. By default 600, or 150 with --stage.",
)
@options.model
@click.option("--stage", is_flag=True, help="Open the stage page too.")
def demo(tune: str, choruses: int, tempo: int | None, model: str, stage: bool) -> None:
    """Start a daemon, play it a tune over OSC, and show forecast beside outcome."""
    chart, console = parse_chart((DEMO_TUNES / f"{tune}.txt").read_text()), Console(highlight=False)
    tempo = (150 if stage else 600) if tempo is None else tempo
    with Client("--model", model, *["--stage", "--stage-listen", "127.0.0.1:0"] * stage) as client:
        if stage:
            console.print(f"Stage page: {(url := client.printed(r'stage page: (.+)'))}")
            if sys.stdout.isatty():
                webbrowser.open(url)
        console.print(f"[bold]{chart.title}[/], which forechord has never heard.")
        console.print(
            f"Each bar is shown as it was forecast {CALLED_AHEAD} beats before, and as "
            "it was played."
        )
        beats, names, scores = _play(client, chart, choruses, tempo), label_names("jazz"), []
        for chorus in range(1, choruses + 1):
            console.print(f"\n[bold]Chorus {chorus}[/]\n[dim]bar  {'forecast':<40}played[/]")
            hits = []
            for number, bar in enumerate(chart.bars, 1):
                calls = [next(beats) for _ in bar]
                hits += [
                    called == played for called, played in zip(calls, bar) if called is not None
                ]
                forecast = "".join(map(_marked, calls, bar))
                outcome = "".join(f"{names[label]:<8}" for label in bar).rstrip()
                console.print(f"{number:>3}  {forecast}{' ' * (40 - 10 * len(bar))}{outcome}")
            scores.append(f"chorus {chorus} {sum(hits) / len(hits):.0%}")
    console.print(f"\nBeats forecast rightly: {', '.join(scores)}.")


def _play(client: Client, chart: Chart, choruses: int, tempo: int) -> Iterator[int | None]:
    """Plays each beat, and gives the chord that had been called for it."""
    client.send("/metre", len(chart.bars[0]))
    calls: list[int | None] = [None] * CALLED_AHEAD
    began = time.perf_counter()
    for beat, (label, position, _) in enumerate(chart.beats * choruses):
        time.sleep(max(began + beat * 60 / tempo - time.perf_counter(), 0) if tempo else 0)
        client.send("/beat", position, HARTE[label])
        calls.append(parse_label(client.wait("/forecast", beat)[2 + CALLED_AHEAD]))
        yield calls[beat]


def _marked(called: int | None, played: int) -> str:
    if called is None:
        return f"{'-':<10}"
    name = label_names("jazz")[called]
    return f"[green]{name:<10}[/]" if called == played else f"[red]{name + ' x':<10}[/]"
