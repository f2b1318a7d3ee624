"""Memoize the expansion of an active character, which a book may repeat in most of its formulas."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from encyclopedia.read.books.latex.expander import Meaning
from encyclopedia.read.books.latex.input_stack import Frame
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.macros import Macro
from encyclopedia.read.books.latex.tokens import ACTIVE_MATH_CHARACTERS, AT_LETTER, LITERAL_CHARACTER, InterpreterError

MAX_MEMOIZED_COST = 100_000

# The built-in commands that depend only on their input and on meanings, and change only local meanings.
_PURE_COMMANDS = frozenset(
    ("def", "let", "if", "ifx", "else", "fi", "expandafter", "relax", "docsvlist", "forcsvlist", LITERAL_CHARACTER)
)


class PureExpansion(Struct):
    """The result of an expansion, which holds while each key of `dependencies` has that meaning or, if None, none.

    `parts` is the resulting TeX, or None if the expansion is not pure. `definitions` are the local ones that it makes.
    """

    dependencies: dict[str, Meaning | None] = {}
    definitions: dict[str, Meaning] = {}
    macro_names: set[str] = set()
    parts: list[str] | None = None
    cost: int = 0


class _RecordingMeanings(dict[str, Meaning]):
    """A copy of `meanings` that records each lookup in `expansion`, and rejects a command that is not pure."""

    def __init__(self, meanings: dict[str, Meaning], expansion: PureExpansion, is_pure: Callable[[str], bool]) -> None:
        super().__init__(meanings)
        self._expansion, self._is_pure = expansion, is_pure

    def __contains__(self, key: object) -> bool:
        return self.get(str(key)) is not None

    def get(self, key: str, default: Any = None, /) -> Any:
        meaning = super().get(key)
        if key not in self._expansion.definitions:
            self._expansion.dependencies[key] = meaning
        if isinstance(meaning, Macro):
            self._expansion.macro_names.add(key)
        elif key != ACTIVE_MATH_CHARACTERS and not self._is_pure(meaning or key):
            raise InterpreterError(f"the command {key!r} is not pure")
        return default if meaning is None else meaning


class _RecordingInterpreter(Interpreter):
    """An interpreter that reads `text` with the meanings of `original`, and records its effects in `expansion`."""

    memoizes_expansions = False

    def __init__(self, original: Interpreter, text: str, is_special: Callable[[str], bool]) -> None:
        super().__init__(original.table, original.document, frozenset())
        self.expansion, self._is_special = PureExpansion(), is_special
        self.meanings = _RecordingMeanings(original.meanings, self.expansion, self._is_pure)
        self.input.frames = [Frame(text)]
        self.max_book_cost = MAX_MEMOIZED_COST

    def set_meaning(self, key: str, meaning: Meaning, *, is_global: bool = False) -> None:
        self.meanings[key] = self.expansion.definitions[key] = meaning

    def _is_pure(self, key: str) -> bool:
        is_special = self._is_special(key) or key.startswith("if") or AT_LETTER in key
        return key in _PURE_COMMANDS or not (is_special or self.table.has_command(key))


def find_pure_expansion(
    interpreter: Interpreter,
    text: str,
    is_special: Callable[[str], bool],
    scan: Callable[[Interpreter], list[str] | None],
) -> PureExpansion:
    """Return the expansion of `text`, calling `scan` with a separate interpreter unless it is memoized.

    `is_special` identifies the commands that `scan` treats specially. `scan` returns the TeX, or None on failure.
    """
    expansion, get_meaning = interpreter.pure_expansions.get(text), interpreter.meanings.get
    if expansion and list(map(get_meaning, expansion.dependencies)) == list(expansion.dependencies.values()):
        return expansion
    recorder = _RecordingInterpreter(interpreter, text, is_special)
    expansion = interpreter.pure_expansions[text] = recorder.expansion
    try:
        parts = scan(recorder)
    except InterpreterError:
        return expansion
    # The scanner itself reaches the end once. Any other such read would depend on what follows `text`.
    if recorder.input.end_read_count == 1:
        expansion.parts, expansion.cost = parts, recorder.book_cost
    return expansion
