"""Calls a C function on a stack of its own, and clears what it left there.

A unit from libclang's indexer keeps a reference to the table of callbacks in `clang_indexSourceFile`'s frame.
It reads the table whenever it loads a function's definition from a precompiled header, which a walk can cause
long after that frame is gone. On the process's stack it would then call whatever lies there.
"""

from __future__ import annotations

import mmap
from ctypes import (
    PyDLL,
    Structure,
    addressof,
    byref,
    c_char,
    c_int,
    c_size_t,
    c_ulong,
    c_void_p,
    cast,
    memset,
)
from functools import cache
from typing import Any

_SIZE = 64 << 20  # only the pages in use take memory
_OUTERMOST_FRAMES = 256 << 10
_NO_ACCESS = 0
_libc = PyDLL(None)


class _Context(Structure):
    """glibc's `ucontext_t`. What follows the stack differs between machines."""

    _fields_ = (
        ("flags", c_ulong),
        ("successor", c_void_p),
        ("stack", c_void_p),
        ("stack_flags", c_int),
        ("size", c_size_t),
        ("registers", c_char * 8192),
    )


@cache
def _stack() -> Any:
    stack = (c_char * _SIZE).from_buffer(mmap.mmap(-1, _SIZE, flags=mmap.MAP_PRIVATE))
    _libc.mprotect(stack, c_size_t(mmap.PAGESIZE), _NO_ACCESS)  # so that an overflow is a crash
    return stack


def call(function: Any, *arguments: Any) -> None:
    """Each argument is an integer or a pointer."""
    caller, callee = _Context(), _Context()
    _libc.getcontext(byref(callee))
    callee.successor, callee.stack, callee.size = addressof(caller), addressof(_stack()), _SIZE
    words = [cast(each, c_void_p) for each in arguments]
    _libc.makecontext(byref(callee), function, len(words), *words)
    _libc.swapcontext(byref(caller), byref(callee))
    memset(addressof(_stack()) + _SIZE - _OUTERMOST_FRAMES, 0, _OUTERMOST_FRAMES)
