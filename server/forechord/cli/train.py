"""forechord train."""

import shlex
from pathlib import Path

import click

from forechord.assembly import model_path
from forechord.cli import options
from forechord.errors import ForechordError
from forechord.formats.book import load_charts
from forechord.formats.files import files_under, write_new
from forechord.formats.model import Model
from forechord.formats.scores import MIDI, MUSICXML, read_score
from forechord.formats.style import SHIPPED_STYLES, style_bytes
from forechord.harmoniser.style import count_tables

EPOCHS = {"recall": 16, "multiscale": 36, "keys": 16, "pooling": 3, "beat": 18, "melody": 8}
_FINE_TUNING_EPOCHS = 8


@click.command()
@click.argument("kind", type=click.Choice([*EPOCHS, "style"]), default="recall")
@click.option(
    "--charts",
    type=options.PATH,
    multiple=True,
    help="Your own: charts to fine-tune recall on, or lead sheets for a style.",
)
@click.option(
    "--base",
    metavar="NAME|PATH",
    help="What --charts starts from: recall or a model; for a style, jazz, rock, pop or folk.",
)
@click.option("--out", "-o", type=options.PATH, help="The file to write; for melody, a folder.")
@click.option("--force", is_flag=True, help="Replace an earlier output.")
@options.alphabet
@click.option("--epochs", type=click.IntRange(1))
@options.seed
@options.data
@options.holdout
@options.runs
def train(
    kind: str,
    charts: tuple[Path, ...],
    base: str | None,
    out: Path | None,
    force: bool,
    alphabet: int,
    epochs: int | None,
    seed: int,
    data: Path,
    holdout: Path | None,
    runs: Path,
) -> None:
    """Train a model on the corpora, fine-tune recall on your charts, or count a style."""
    names = {"multiscale": f"multiscale-{alphabet}.onnx", "melody": "melody", "style": "style.npz"}
    out = out or Path(names.get(kind, f"{kind}.onnx"))
    if out.exists() and not force:
        raise ForechordError(f"{out} already exists; choose another --out, or add --force")
    if (kind == "style" and not charts) or (charts and kind not in ("recall", "style")):
        raise click.UsageError("a style needs --charts FOLDER, and only recall and style take it")
    epochs = epochs or (_FINE_TUNING_EPOCHS if charts else EPOCHS.get(kind, 0))
    # Models get shared, so their manifests name files but not the folders around them.
    words = [
        "forechord",
        "train",
        kind,
        *(word for path in charts for word in ("--charts", path.resolve().name)),
    ]
    words += ["--alphabet", str(alphabet)] * (kind == "multiscale") + (
        ["--holdout", holdout.name] if holdout else []
    )
    if kind == "style":
        _style(charts, base or "jazz", shlex.join(words), out)
    else:
        from forechord_training.corpora.tune import Tune
        from forechord_training.recipes import Recipe

        recipe = Recipe(
            data, holdout, out, runs, epochs, seed, shlex.join([*words, "--epochs", str(epochs)])
        )
        if charts:
            path = model_path(base or "recall")
            tunes = [
                Tune.from_bars(c.title, "own charts", c.bars)
                for c in load_charts(charts, options.warn)
            ]
            recipe.fine_tune(path, Model(path, "recall").manifest, tunes)
        elif kind == "multiscale":
            recipe.multiscale(alphabet)
        else:
            getattr(recipe, kind)()
    click.echo(f"wrote {out}")


def _style(paths: tuple[Path, ...], genre: str, command: str, out: Path) -> None:
    if genre not in SHIPPED_STYLES:
        raise click.BadParameter("a style starts from jazz, rock, pop or folk", param_hint="--base")
    scores = []
    for file in (file for path in paths for file in files_under(path, MIDI + MUSICXML)):
        try:
            score = read_score(file)
            if not score.melody or not any(score.chart().labels):
                raise ForechordError(
                    f"{file}: it needs a melody and chords (in MIDI, on channels 1 and 2)"
                )
            scores.append(score)
        except ForechordError as error:
            options.warn(f"skipped {error}")
    if not scores:
        raise ForechordError(
            "no lead sheet could be read; give MIDI or MusicXML with melody and chords"
        )
    manifest = {
        "genre": genre,
        "artists": [],
        "data": ["own charts"],
        "tunes": len(scores),
        "command": command,
    }
    write_new(out, style_bytes(manifest, count_tables(scores, [])), replace=True)
