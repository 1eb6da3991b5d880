"""Runs a host program, and taps the wires of a Pd patch."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import forechord_patches
from support import eventually, free_port, program

PATCHES = Path(forechord_patches.__file__).parent
PD_FLAGS = ["-nogui", "-nosound", "-nomidi", "-nrt", "-noprefs", "-stderr"]


@contextmanager
def running(command, log, **options):
    with (
        log.open("w") as file,
        subprocess.Popen(
            command, stdout=file, stderr=file, stdin=subprocess.PIPE, **options
        ) as host,
    ):
        try:
            yield
        finally:
            host.kill()


def append(path, *lines):
    """Adds objects and cords to a patch; `{0}`, `{1}` and so on are the new objects' numbers."""
    text = path.read_text()
    count = len(objects(text))
    path.write_text(
        text + "".join(f"#X {line.format(*range(count, count + 9))};\n" for line in lines)
    )


def objects(text):
    return re.findall(r"^#X (?:obj|msg|text|listbox|floatatom) \d+ \d+ (.*);", text, re.MULTILINE)


def print_displays(path):
    """Each list box prints what it shows, after the last word of its label."""
    for index, item in enumerate(objects(path.read_text())):
        if shown := re.fullmatch(r"\d+ 0 0 2 (.*) - - 0", item):
            append(path, f"obj 0 0 print {shown[1].split()[-1]}", f"connect {index} 0 {{0}} 0")


class Pd:
    """An open patch, whose controls and MIDI input the test works, and whose output it reads."""

    def __init__(self, log, remote):
        self.log, self._remote = log.read_text, remote

    def send(self, *messages):
        """Each is a receiver's name and a message, such as `forechord-play 1`."""
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for message in messages:
                sender.sendto(f"{message};\n".encode(), ("127.0.0.1", self._remote))

    def keys(self, *pitches, velocity=80):
        self.send(*(f"#notein {pitch} {velocity} 1" for pitch in pitches))

    def controller(self, number, value):
        self.send(f"#ctlin {number} {value} 1")

    def lines(self, name=r"\w+"):
        """What has been printed under this name, or any, as (name, words) in order."""
        found = re.findall(rf"^({name}): (?:list |symbol )?(.*)\n", self.log(), re.MULTILINE)
        return [(printer, text.split()) for printer, text in found]

    def numbers(self, name):
        return [list(map(float, words)) for _, words in self.lines(name)]

    def silent(self):
        """Whether the last tenth of a second had no sound."""
        return self.numbers("level")[-9:] == [[0]] * 9


@contextmanager
def open_pd(name, folder, daemon_port, reply_port, edit=("", ""), errors=()):
    """The patch prints its displays, `noteout`, its sound's `level` and `pitch`, and each `beat`.

    A message box can be clicked by sending a bang to `click-` and its words, joined by dashes.
    `edit` is some text of the patch and its replacement. `errors` has a word of each one expected.
    """
    shutil.copytree(PATCHES / "pd", folder, dirs_exist_ok=True)
    path, remote = folder / name, free_port()
    text = path.read_text().replace("forechord, f", f"forechord {daemon_port} {reply_port}, f")
    text = text.replace(*edit)
    path.write_text(text.replace("dac~", "+~").replace(" noteout;", " print noteout;"))
    print_displays(path)
    for index, item in enumerate(objects(text)):
        if item == "dac~":
            for meter, printer in (("env~", "level"), ("sigmund~ pitch", "pitch")):
                cords = f"connect {index} 0 {{0}} 0", "connect {0} 0 {1} 0"
                append(path, f"obj 0 0 {meter}", f"obj 0 0 print {printer}", *cords)
        elif item == "route pulse":
            append(path, "obj 0 0 print beat", f"connect {index} 0 {{0}} 0")
        elif re.search(rf"^#X msg \d+ \d+ {re.escape(item)};", text, re.M) and item[0].isalpha():
            receiver = "click-" + "-".join(re.findall(r"\w+", item))
            append(path, f"obj 0 0 r {receiver}", f"connect {{0}} 0 {index} 0")
    append(
        path,
        "obj 0 0 loadbang",
        f"msg 0 0 listen {remote} 127.0.0.1",
        "obj 0 0 netreceive -u",
        "obj 0 0 list split 1",
        "obj 0 0 t b a",
        "obj 0 0 list",
        "obj 0 0 send",
        "obj 0 0 print ready",
        *(f"connect {{{box}}} 0 {{{box + 1}}} 0" for box in range(6)),
        "connect {3} 1 {5} 1",
        "connect {4} 1 {6} 1",
        "connect {0} 0 {7} 0",
    )
    with running([program("pd"), *PD_FLAGS, "-open", path], folder / "log"):
        pd = Pd(folder / "log", remote)
        eventually(lambda: pd.lines("ready"))
        yield pd
        faults = re.findall(r".*(?:couldn't create|connection failed|error).*", pd.log())
        assert [line for line in faults if not any(word in line for word in errors)] == []
