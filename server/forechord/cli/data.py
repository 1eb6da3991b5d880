"""forechord data."""

from pathlib import Path

import click

from forechord.cli import options
from forechord_training.corpora.sources import HOST, SOURCES, download


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*SOURCES, "all"]), metavar="[NAME]...")
@options.data
@click.option(
    "--mirror", default=HOST, metavar="URL", help="A host that serves GitHub's archive paths."
)
def data(names: tuple[str, ...], data: Path, mirror: str) -> None:
    """List the corpora; or download those named, or all."""
    for name in SOURCES if "all" in names else names:
        if not (data / name).exists():
            click.echo(f"downloading {name}", err=True)
            download(name, data, mirror.rstrip("/"))
    for name, source in SOURCES.items():
        state = "present" if (data / name).exists() else "missing"
        click.echo(f"{name:<21}{state:<9}{source.holds:<15}licence: {source.licence}")
