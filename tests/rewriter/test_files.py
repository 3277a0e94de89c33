import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.trees import make_tree, snapshot

from astport.model.errors import WriteError
from astport.rewriter.files import draft_of, write_atomically


@pytest.mark.parametrize("mode", [0o755, 0o600, 0o444])
def test_the_mode_is_kept(tmp_path, mode):
    path = make_tree(tmp_path, {"a": "old"}) / "a"
    path.chmod(mode)
    write_atomically(path, b"new")
    assert (stat.S_IMODE(path.stat().st_mode), snapshot(tmp_path)) == (mode, {"a": b"new"})


def test_what_a_killed_writer_left_is_used_up(tmp_path):
    Path(draft_of(f"{tmp_path}/a")).write_bytes(b"half of something long")
    write_atomically(tmp_path / "a", b"new")
    assert snapshot(tmp_path) == {"a": b"new"}


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to("deep/er/a")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "deep/er/a").read_bytes() == b"new"


def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        write_atomically(pipe, b"data")
    assert (received.result(), pipe.is_fifo()) == (b"data", True)


def test_a_failure_names_the_file(tmp_path):
    with pytest.raises(WriteError, match="a/b"):
        write_atomically(make_tree(tmp_path, {"a": ""}) / "a/b", b"new")


def test_racing_writers_never_show_half_a_file(tmp_path):
    contents = [bytes([number]) * (50_000 + number) for number in range(60)]

    def write_and_read(content):
        write_atomically(tmp_path / "a", content)
        return (tmp_path / "a").read_bytes()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(write_and_read, contents)) <= set(contents)
    assert list(snapshot(tmp_path)) == ["a"]
