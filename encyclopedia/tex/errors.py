"""The errors of TeX conversion, and the limits on the size of a formula."""

from encyclopedia.diagnostics import Problem, ProblemError

MAX_LENGTH = 20_000
MAX_DEPTH = 64


class TexError(ProblemError):
    """A formula cannot be converted. `code` is the diagnostic code, and `offset` is 0 if the location is unknown."""

    def __init__(self, message: str, code: str = "invalid-tex", offset: int = 0) -> None:
        super().__init__(Problem(code, message))
        self.offset = offset


class UnknownCommandError(TexError):
    """A formula uses an undefined command. `command` includes the backslash."""

    def __init__(self, message: str, command: str) -> None:
        super().__init__(message)
        self.command = command


def check_length(length: int) -> None:
    """Raise `TexError` if a formula's `length` exceeds `MAX_LENGTH`."""
    if length > MAX_LENGTH:
        raise TexError(f"the formula is longer than {MAX_LENGTH:,} characters", "text-limit")


def check_depth(depth: int) -> None:
    """Raise `TexError` if the nesting `depth` of a formula's groups exceeds `MAX_DEPTH`."""
    if depth > MAX_DEPTH:
        raise TexError(f"the formula nests more than {MAX_DEPTH} groups deep", "text-limit")
