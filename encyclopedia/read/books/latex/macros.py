r"""Macro definitions: their parameters, as `\def` and `\NewDocumentCommand` declare them, and their expansion."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from encyclopedia.read.books.latex.input_stack import InputStack
from encyclopedia.read.books.latex.tokens import (
    ExpansionLimitError,
    InterpreterError,
    decode_text,
    format_command,
    split_tokens,
    terminate_command,
)

MAX_EXPANSION_LENGTH = 2_000_000

NO_VALUE = "-NoValue-"
TRUE_TOKEN, FALSE_TOKEN = format_command("BooleanTrue"), format_command("BooleanFalse")

_PARAMETER_REFERENCE = re.compile(r"\\.|#([1-9#])", re.S)
_SINGLE_LINE_BREAK = re.compile(r"\A[ \t]*+\n(?![ \t]*+\n)|(?<=[^\s\\])[ \t]*+\n[ \t]*+\Z")


class Parameter(Struct, frozen=True):
    """How one argument is read.

    A "delimited" argument ends at `closer`. An "optional" one is between `opener` and `closer`, or else is `default`.
    A "flag" is whether the token `opener` follows, and an "embellishment" is the argument after that token.
    A "balanced" argument is an optional one in which `opener` and `closer` nest. Unless `skips_spaces`, a space before
    `opener` means that the argument is absent.
    """

    kind: Literal["mandatory", "delimited", "optional", "balanced", "flag", "embellishment"]
    opener: str = ""
    closer: str = ""
    default: str = NO_VALUE
    skips_spaces: bool = True


MANDATORY = Parameter("mandatory")


class Macro(Struct, frozen=True):
    """A macro. `prefix` is the tokens that must follow its name. A robust macro is not expanded in a definition."""

    body: str
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()
    is_robust: bool = False

    def read_arguments(self, source: InputStack) -> list[str]:
        """Consume the arguments of one call from `source`, and return them."""
        for token in self.prefix:
            if token != " " and not source.consume_token(token):
                raise InterpreterError(f'the macro must be followed by "{decode_text(token)}"')
        return [
            source.read_argument() if parameter is MANDATORY else _read_argument(parameter, source)
            for parameter in self.parameters
        ]

    def substitute_arguments(self, arguments: list[str]) -> str:
        """Return the body with each parameter replaced by its item of `arguments`."""
        if "#" not in self.body:
            return self.body
        parts = [
            part if isinstance(part, str) else arguments[part] if part < len(arguments) else ""
            for part in _split_body(self.body)
        ]
        if sum(map(len, parts)) > MAX_EXPANSION_LENGTH:
            raise ExpansionLimitError(f"an expansion is longer than {MAX_EXPANSION_LENGTH:,} characters")
        return "".join(parts)


def _read_argument(parameter: Parameter, source: InputStack) -> str:
    if not parameter.skips_spaces and source.peek_token(skips_spaces=False) != parameter.opener:
        return FALSE_TOKEN if parameter.kind == "flag" else parameter.default
    match parameter.kind:
        case "balanced":
            is_present = source.consume_token(parameter.opener)
            return (
                source.read_balanced_argument(parameter.opener, parameter.closer) if is_present else parameter.default
            )
        case "delimited":
            return source.read_delimited_argument(parameter.closer)
        case "optional":
            argument = source.read_optional_argument(parameter.opener, parameter.closer)
            return parameter.default if argument is None else argument
        case "flag":
            return TRUE_TOKEN if source.consume_token(parameter.opener) else FALSE_TOKEN
        case "embellishment":
            return source.read_argument() if source.consume_token(parameter.opener) else parameter.default
    return source.read_argument()


@lru_cache(maxsize=4096)
def _split_body(body: str) -> tuple[str | int, ...]:
    """Return the literal texts of `body`, and between them the index of each parameter."""
    parts: list[str | int] = []
    start = 0
    for match in _PARAMETER_REFERENCE.finditer(body):
        if match[1]:
            parts += terminate_command(body[start : match.start()]), "#" if match[1] == "#" else int(match[1]) - 1
            start = match.end()
    parts.append(body[start:])
    # TeX has already turned these line breaks into spaces, so they form no blank line with an argument.
    return tuple(
        _SINGLE_LINE_BREAK.sub(" ", part) if isinstance(part, str) and "%" not in part else part for part in parts
    )


def create_plain_macro(parameter_text: str, body: str) -> Macro:
    r"""Return the macro that `\def` creates from `parameter_text`, such as `#1:#2\end`, and `body`."""
    prefix, *delimiters = re.split("#[1-9]", parameter_text)
    parameters = tuple(
        Parameter("delimited", closer="{" if delimiter == "#" else delimiter) if delimiter else MANDATORY
        for delimiter in delimiters
    )
    return Macro(body, parameters, tuple(split_tokens(prefix.removesuffix("#"))))


def create_latex_parameters(count: int, default: str | None) -> tuple[Parameter, ...]:
    r"""Return the `count` parameters of `\newcommand`. The first is optional if it has a `default`."""
    if default is None or count == 0:
        return (MANDATORY,) * count
    return (Parameter("optional", "[", "]", default), *(MANDATORY,) * (count - 1))


@lru_cache(maxsize=256)
def parse_signature(signature: str, *, nests_brackets: bool = False) -> tuple[Parameter, ...]:
    r"""Return the parameters for the argument specification of `\NewDocumentCommand`, such as `s O{1} m`.

    Pass `nests_brackets` for a command of the book. In most built-in commands, optional arguments do not nest.
    """
    source, parameters = InputStack(), []
    source.push_text(signature)
    skips_spaces = True
    while letter := source.read_token():
        match letter:
            case "m" | "v":
                parameters.append(MANDATORY)
            case "o" | "O" | "d" | "D" | "r" | "R" | "g" | "G":
                brackets = {"o": "[]", "g": "{}"}.get(letter.lower())
                opener, closer = tuple(brackets) if brackets else (source.read_token(), source.read_token())
                default = source.read_argument() if letter.isupper() else NO_VALUE
                is_balanced = nests_brackets and opener not in ("{", closer)
                parameters.append(
                    Parameter("balanced" if is_balanced else "optional", opener, closer, default, skips_spaces)
                )
            case "s" | "t":
                parameters.append(
                    Parameter("flag", "*" if letter == "s" else source.read_argument(), skips_spaces=skips_spaces)
                )
            case "e":
                parameters += (Parameter("embellishment", token) for token in split_tokens(source.read_argument()))
            case "u":
                parameters.append(Parameter("delimited", closer=source.read_argument()))
            case ">" | "=":
                source.read_argument()
            case _ if letter not in "+!" and not letter.isspace():
                raise InterpreterError(f'the argument type "{decode_text(letter)}" is not supported')
        skips_spaces = letter != "!"
    return tuple(parameters)
