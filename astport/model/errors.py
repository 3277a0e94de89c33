"""The exceptions that astport raises on purpose."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class AstportError(Exception):
    """A failure whose message is meant for the user."""


class InputError(AstportError):
    """The input or the call is wrong. Nothing was written."""


class SetupError(AstportError):
    """This machine lacks something that astport needs. The message says what to install."""


class WriteError(AstportError):
    """An output could not be written. Each file is wholly old or wholly new."""


@contextmanager
def reading(path: os.PathLike[str], why_utf_8: str = "") -> Iterator[None]:
    """A failure to read a file, or a ValueError about its content, becomes an InputError that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: save this file as UTF-8{why_utf_8}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
