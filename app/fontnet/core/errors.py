"""Errors caused by the input. Every interface shows their message unchanged."""


class FontnetError(ValueError):
    """Bad input. The message is one line that names the item and the cause."""


class NotFoundError(FontnetError):
    """The input names a face or character that does not exist."""


class TooLargeError(FontnetError):
    """The input exceeds a limit stated in docs/limits.md."""


class BusyError(FontnetError):
    """A work queue is full. The same request may succeed later."""
