"""forechord patches."""

from pathlib import Path

import click

import forechord_patches
from forechord.cli import options
from forechord.errors import ForechordError
from forechord.formats.files import write_all


@click.command()
@click.argument("folder", type=options.PATH, default="forechord-patches")
def patches(folder: Path) -> None:
    """Copy the Max, Pd and SuperCollider patches into FOLDER. Patches that you edited are safe."""
    source = Path(forechord_patches.__file__).parent
    copies = {
        folder / file.relative_to(source): file.read_bytes()
        for file in sorted(source.glob("[!_]*/*.*"))
    }
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise ForechordError(f"{path} differs from the shipped patch; choose another folder")
    for path in copies:
        path.parent.mkdir(parents=True, exist_ok=True)
    write_all(copies, replace=True)
    click.echo("\n".join(map(str, copies)))
