"""Each file that a command writes is whole or absent."""

import os
import resource
import shutil

import pytest

from support import ROOT, forechord

RELEASED = ROOT / "tests" / "released"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "work")


def with_room_for(size, folder, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return forechord(*arguments, cwd=folder, preexec_fn=limit)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("room", "command"),
    [
        (20, "harmonise low-tide.mid --force --out set-list.txt"),
        (20, "harmonise low-tide.mid --count 2 --out new.mid"),
        (20, "chart low-tide.mid --out new.txt"),
        (20, "replay take.jsonl --report new.html"),
        (20, "train style --charts low-tide.mid --base rock --force"),
        (9000, "patches copied"),  # room for some of them
    ],
)
def test_a_full_disk_changes_no_file_and_the_retry_works(folder, room, command):
    before = contents(folder)
    result = with_room_for(room, folder, *command.split())
    assert result.returncode and "cannot write" in result.stderr.splitlines()[-1]
    assert contents(folder) == before
    assert forechord(*command.split(), cwd=folder).returncode == 0
    assert contents(folder) != before


def test_a_replaced_file_keeps_its_permissions_and_its_links(folder):
    (folder / "link.txt").symlink_to("set-list.txt")
    (folder / "set-list.txt").chmod(0o640)
    forechord("harmonise", "low-tide.mid", "--force", "--out", "link.txt", cwd=folder)
    assert (folder / "set-list.txt").read_text().startswith("Title: low-tide")
    assert (folder / "set-list.txt").stat().st_mode & 0o777 == 0o640


def test_only_a_file_is_ever_replaced(folder):
    os.mkfifo(folder / "pipe.txt")
    result = forechord("harmonise", "low-tide.mid", "--force", "--out", "pipe.txt", cwd=folder)
    assert "already exists" in result.stderr and (folder / "pipe.txt").is_fifo()
