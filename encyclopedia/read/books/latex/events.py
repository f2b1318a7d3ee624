"""The interpreter's output: a flat sequence of text and events, from which markup and plain text are rendered."""

from typing import Literal

from msgspec import Struct

from encyclopedia.diagnostics import Problem
from encyclopedia.read.books.placeholders import ReferenceStyle

InlineKind = Literal["em", "strong", "sup", "sub", "code", "link", "reference", "footnote"]
BlockKind = Literal["list", "quote", "table", "proof"]


class AssignedNumber(str):
    """A printed number that renumbering changes. `counter` is its counter, or "" if it combines several."""

    counter = ""


class TaggedEvent(Struct, frozen=True, gc=False, tag=True, array_like=True):
    """The base of the events that are not text. The encoded form of each starts with the name of its class."""


class Start(TaggedEvent, frozen=True):
    """The start of an element, which lasts until the matching `End`. `target` is a link's URL or label."""

    kind: InlineKind | BlockKind
    target: str = ""


class End(TaggedEvent, frozen=True):
    """The end of the innermost open element."""


class Break(TaggedEvent, frozen=True):
    """A paragraph boundary in `path`. The text before it ends on `previous_line`, and resumes on `next_line`."""

    path: str
    previous_line: int
    next_line: int


class Item(TaggedEvent, frozen=True):
    """The start of a list item. `label` is empty for a bullet. `is_assigned` means that renumbering changes it."""

    label: list[Event]
    is_assigned: bool = False


class Separator(TaggedEvent, frozen=True):
    """The end of a table cell, or of a line or table row."""

    kind: Literal["cell", "line"]


class Formula(TaggedEvent, frozen=True):
    """A formula whose macros are expanded."""

    tex: str
    is_display: bool = False


class Code(TaggedEvent, frozen=True):
    """Verbatim text."""

    text: str
    is_block: bool = False
    language: str = ""


class Reference(TaggedEvent, frozen=True):
    """A cross-reference whose text depends on the numbering."""

    label: str
    style: ReferenceStyle


class Citation(TaggedEvent, frozen=True):
    """A citation. A textual one names the authors as part of the sentence."""

    keys: list[str]
    note: list[Event]
    is_textual: bool


class Omission(TaggedEvent, frozen=True):
    """Content that cannot be drawn, such as a "diagram"."""

    description: str
    is_block: bool = False


class Unconverted(TaggedEvent, frozen=True):
    """A command that is shown as `source`, which may be empty, because of `problem`."""

    source: str
    problem: Problem


type Event = (
    str | Start | End | Break | Item | Separator | Formula | Code | Reference | Citation | Omission | Unconverted
)

END = End()
