"""The errors that the compiled module raises."""


class InputError(ValueError):
    """A keyword, an array or an input file is wrong. Every file is as it was."""


class RunError(RuntimeError):
    """Valid work could not be finished, as with a full disk. Every file is as it was."""
