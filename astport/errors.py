"""The exceptions that astport raises on purpose."""


class AstportError(Exception):
    """A failure whose message is meant for the user."""


class InputError(AstportError):
    """The input or the call is wrong. Nothing was written."""


class SetupError(AstportError):
    """This machine lacks something that astport needs. The message says what to install."""


class WriteError(AstportError):
    """An output could not be written. Each file is wholly old or wholly new."""
