"""A worker process: it does the pool's tasks one by one, each within the limits."""

from __future__ import annotations

import faulthandler
import gc
import os
import resource
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from astport.model.errors import AstportError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_DEEPEST_NESTING = 30_000  # calls; a generated sum of thousands of terms is a tree as deep


class Failure(NamedTuple):
    reason: str


class Limits(NamedTuple):
    cpu_seconds: int
    wall_seconds: int
    memory_bytes: int


def serve_afresh(descriptor: int) -> None:
    """In a new interpreter, the first message holds what a fork would have inherited."""
    from multiprocessing.connection import Connection

    connection = Connection(descriptor)
    serve(connection, *connection.recv())


def serve(connection: Connection, shared: object, limits: Limits) -> None:
    sys.setrecursionlimit(_DEEPEST_NESTING)
    gc.freeze()
    gc.disable()  # a task's garbage is collected once, after its answer
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for limit in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(limit, signal.SIG_DFL)
    _limit_memory(limits.memory_bytes)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # libclang would print its own report of a crash, and then carry on in a doubtful state.
    os.environ["LIBCLANG_DISABLE_CRASH_RECOVERY"] = "1"
    _keep_memory()
    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    while True:
        if isinstance(message := connection.recv(), str):
            _attempt(import_module, message)  # the task that needs it reports a failure
            continue
        function, arguments = message
        signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds)
        signal.setitimer(signal.ITIMER_REAL, limits.wall_seconds)
        answer = _attempt(function, shared, *arguments)
        signal.setitimer(signal.ITIMER_REAL, 0)
        connection.send(answer)
        gc.collect(0)


def _keep_memory() -> None:
    """Each parse would else hand its memory back to the system, and the next would fault it in again."""
    import ctypes

    trim_threshold, top_pad, mmap_threshold = -1, -2, -3  # glibc's malloc.h
    for setting, size in ((trim_threshold, 512 << 20), (top_pad, 32 << 20), (mmap_threshold, 32 << 20)):
        ctypes.CDLL(None).mallopt(setting, size)


def _limit_memory(most: int) -> None:
    with open("/proc/self/statm", "rb") as sizes:
        inherited = int(sizes.read().split()[0]) * resource.getpagesize()
    current, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    if current == resource.RLIM_INFINITY or current > inherited + most:
        resource.setrlimit(resource.RLIMIT_AS, (inherited + most, ceiling))


def _attempt(function: Callable[..., object], *arguments: object) -> object:
    try:
        return function(*arguments)
    except AstportError as error:
        return error
    except Exception as error:
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        return Failure(
            f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}: {error}"
        )
