"""The command line. Each command is imported only when it is run, so that each starts quickly."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from forechord.errors import ForechordError, how_to_add

COMMANDS = {
    "jam": "Open a page where you play and a band answers",
    "serve": "Run the daemon",
    "demo": "Play a tune to a daemon, and show forecast beside outcome",
    "predict": "Forecast the eight beats after a text chart",
    "show": "Show how a chart or a book is read",
    "listen": "Run the live engine over a MIDI file",
    "harmonise": "Find chords for a melody",
    "replay": "Run a recording again, and report on it",
    "chart": "Write down the form of a recording or MIDI file",
    "doctor": "Show ports and devices, and what is arriving",
    "patches": "Copy out the Max, Pd and SuperCollider patches",
    "train": "Train a model or a style",
    "evaluate": "Measure the models",
    "bench": "Time everything that users call",
    "data": "List and download the corpora",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = {"harmonize": "harmonise"}.get(cmd_name, cmd_name)
        return getattr(import_module(f"forechord.cli.{name}"), name) if name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="forechord")
@click.pass_context
def cli(context: click.Context) -> None:
    """Forecasts the next eight beats of harmony while you play."""
    if not context.invoked_subcommand:
        click.echo(context.get_help())


def _replace_closed_streams() -> None:
    """A launcher may close them. Else a socket would take the number, and be printed into."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            nowhere = open(os.devnull, mode)  # noqa: SIM115 (it lasts as long as the process)
            os.set_inheritable(nowhere.fileno(), True)
            setattr(sys, name, nowhere)


def main() -> None:
    _replace_closed_streams()
    # Our matrices are tiny, and idle BLAS threads spin beside the audio.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects and little garbage; sweeping them costs a fifth of start-up.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # so that a piped chart reads back on Windows
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(cli.main(prog_name="forechord", standalone_mode=False) or 0)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "forechord"
        _fail(f"{error.format_message().rstrip('.')}; see {command} --help", 2)
    except (ForechordError, click.ClickException) as error:
        _fail(str(error), 1)
    except OSError as error:
        _fail(f"{error.filename or 'the system'}: {error.strerror or error}", 1)
    except ModuleNotFoundError as error:
        _fail(f"this needs {error.name}; {how_to_add('train')}", 1)
    except click.Abort:
        sys.exit(130)


def _fail(message: str, status: int) -> None:
    words = "".join(letter if letter.isprintable() else " " for letter in message).split()
    click.echo(f"forechord: {' '.join(words)}", err=True)
    sys.exit(status)
