"""A pool of worker processes in which a crash or a hang costs one task.

The standard library's pools give up altogether when a worker dies, and libclang can die.
"""

from __future__ import annotations

import faulthandler
import gc
import heapq
import itertools
import os
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from astport.model.errors import AstportError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

CPU_SECONDS = 60
WALL_SECONDS = 600
MEMORY_BYTES = 4 << 30
_DEEPEST_NESTING = 30_000  # calls; a generated sum of thousands of terms is a tree as deep

Shared = TypeVar("Shared")


class Failure(NamedTuple):
    reason: str


class _Task(NamedTuple):
    function: Callable[..., object]
    arguments: tuple[object, ...]
    done: Callable[[Any], None]


class Pool(Generic[Shared]):
    """Workers are forked when first needed. Each task is called with `shared` as it was then."""

    def __init__(self, shared: Shared, jobs: int | None) -> None:
        self._shared = shared
        self._size = jobs or len(os.sched_getaffinity(0))
        self._waiting: list[tuple[float, int, _Task]] = []
        self._order = itertools.count()
        self._workers: dict[Connection, int] = {}
        self._busy: dict[Connection, _Task] = {}

    def __enter__(self) -> Pool[Shared]:
        return self

    def __exit__(self, *exception: object) -> None:
        for connection in list(self._workers):
            self._bury(connection)

    def submit(
        self, function: Callable[..., object], *arguments: object, weight: float, done: Callable[[Any], None]
    ) -> None:
        """The heaviest tasks go first. `done` gets the result or a Failure, and may submit more."""
        heapq.heappush(self._waiting, (-weight, next(self._order), _Task(function, arguments, done)))

    def start(self) -> bool:
        """Gives every idle worker a task, without waiting. Returns whether any is busy."""
        while self._waiting and len(self._busy) < self._size:
            idle = (each for each in self._workers if each not in self._busy)
            connection = next(idle, None) or self._fork()
            task = self._busy[connection] = heapq.heappop(self._waiting)[2]
            with suppress(OSError):  # a dead worker shows when its answer is read
                connection.send((task.function, task.arguments))
        return bool(self._busy)

    def finish(self) -> None:
        self.start()
        while self._busy:
            from multiprocessing.connection import wait

            ready = wait(list(self._busy))
            answers = [
                (self._busy.pop(each), self._answer(each)) for each in list(self._busy) if each in ready
            ]
            for task, answer in answers:
                if isinstance(answer, AstportError):
                    raise answer
                task.done(answer)
            self.start()

    def _answer(self, connection: Connection) -> object:
        try:
            return connection.recv()
        except (EOFError, OSError):
            ending = os.waitstatus_to_exitcode(self._bury(connection))
        if ending == -signal.SIGPROF:
            return Failure(f"it passed the limit of {CPU_SECONDS} s")
        if ending == -signal.SIGALRM:
            return Failure(f"it was not done after {WALL_SECONDS} s")
        return Failure(f"libclang crashed on it, or passed the limit of {MEMORY_BYTES >> 30} GiB of memory")

    def _bury(self, connection: Connection) -> int:
        process = self._workers.pop(connection)
        connection.close()
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(process, signal.SIGKILL)
            return os.waitpid(process, 0)[1]
        return 0

    def _fork(self) -> Connection:
        from multiprocessing import Pipe

        ours, theirs = Pipe()
        # A fork, unlike a fresh interpreter, does not run the caller's setup.py again.
        if process := os.fork():
            theirs.close()
            self._workers[ours] = process
            return ours
        try:
            for connection in (ours, *self._workers):
                connection.close()  # so that this worker ends if its parent is killed
            _serve(theirs, self._shared)
        finally:
            os._exit(0)


def _serve(connection: Connection, shared: object) -> None:
    sys.setrecursionlimit(_DEEPEST_NESTING)
    gc.freeze()
    gc.disable()  # a task's garbage is collected once, after its answer
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for limit in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(limit, signal.SIG_DFL)
    _limit_memory()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # libclang would print its own report of a crash, and then carry on in a doubtful state.
    os.environ["LIBCLANG_DISABLE_CRASH_RECOVERY"] = "1"
    _keep_memory()
    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    while True:
        function, arguments = connection.recv()
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.setitimer(signal.ITIMER_REAL, WALL_SECONDS)
        answer = _attempt(function, shared, *arguments)
        signal.setitimer(signal.ITIMER_REAL, 0)
        connection.send(answer)
        gc.collect(0)


def _keep_memory() -> None:
    """Each parse would else hand its memory back to the system, and the next would fault it in again."""
    import ctypes

    os.environ["LIBCLANG_NOTHREADS"] = "1"  # a thread has a heap of its own, which ignores these settings
    trim_threshold, top_pad, mmap_threshold = -1, -2, -3  # glibc's malloc.h
    for setting, size in ((trim_threshold, 512 << 20), (top_pad, 32 << 20), (mmap_threshold, 32 << 20)):
        ctypes.CDLL(None).mallopt(setting, size)


def _limit_memory() -> None:
    with open("/proc/self/statm", "rb") as sizes:
        inherited = int(sizes.read().split()[0]) * resource.getpagesize()
    current, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    if current == resource.RLIM_INFINITY or current > inherited + MEMORY_BYTES:
        resource.setrlimit(resource.RLIMIT_AS, (inherited + MEMORY_BYTES, ceiling))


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
