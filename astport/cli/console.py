"""Where a command's words go: the terminal, a pager, a file, or a progress bar."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from astport import model
from astport.model.errors import InputError, WriteError
from astport.report.terminal import Terminal
from astport.report.words import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.7  # a shorter run shows no progress, and never pays for importing rich
_REDRAW_SECONDS = 0.1
_PROJECT_FILES = {"compile_commands.json", "astport.toml", "pyproject.toml"}


def is_interactive(output: Path | None = None) -> bool:
    return output is None and sys.stdout.isatty()


def terminal(output: Path | None = None) -> Terminal:
    """How to style what goes to `output`, or to standard output."""
    colour = is_interactive(output) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Terminal(colour, shutil.get_terminal_size((160, 24)).columns)


def say(message: str) -> None:
    """A remark on standard error, where it stays out of a piped report."""
    click.echo("\n".join(map(printable, message.split("\n"))), err=True)


def emit(report: str | bytes, output: Path | None = None, *, page: bool = False) -> None:
    content = report.encode(errors="backslashreplace") if isinstance(report, str) else report
    if output is not None:
        _save(content, output)
    elif page and is_interactive() and content.count(b"\n") >= shutil.get_terminal_size().lines:
        click.echo_via_pager(content.decode(errors="replace").removesuffix("\n"), color=terminal().colour)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def _save(content: bytes, output: Path) -> None:
    from astport.rewriter.files import write_atomically

    try:
        write_atomically(output, content)
    except WriteError as error:
        raise InputError(str(error)) from None


def spare_sources(output: Path | None, sources: Iterable[Path]) -> None:
    """Refuses to put a report in the place of one of these files, or of any source or settings file."""
    if output is None or not os.path.isfile(output):
        return
    from astport.model.command import CODE_SUFFIXES

    target = output.resolve()
    if (
        target.suffix.lower() in CODE_SUFFIXES
        or target.name in _PROJECT_FILES
        or any(source.exists() and source.samefile(target) for source in sources)
    ):
        raise InputError(f"{output} belongs to the project; write the report to another file")


@contextmanager
def progress() -> Iterator[model.Progress | None]:
    """A callback that draws a bar once a run has proved long. None unless standard error is a terminal."""
    bar = _Bar()
    try:
        yield bar.update if sys.stderr.isatty() else None
    finally:
        bar.close()


class _Bar:
    def __init__(self) -> None:
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._display: Progress | None = None

    def update(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._next_draw:
            return
        self._next_draw = time.monotonic() + _REDRAW_SECONDS
        display = self._display = self._display or _start_display()
        display.update(display.task_ids[0], description=stage, completed=done, total=total, refresh=True)

    def close(self) -> None:
        if self._display:
            self._display.stop()


def _start_display() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    display = Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,  # its thread would not be safe beside workers that fork
        redirect_stdout=False,
        redirect_stderr=False,
    )
    display.add_task("")
    display.start()
    return display
