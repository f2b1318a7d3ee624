"""Compiled markup, its slots for external references, and the values that the slots resolve to."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from encyclopedia.diagnostics import Problem
from encyclopedia.model.example_results import ExampleResult

CitationForm = Literal["parenthetical", "textual", "unenclosed", "bare"]
"""The forms "(Roe 2020)", "Roe (2020)" and "Roe 2020". A bare `@key` is textual if the key is known, and else text."""

LabelPart = Literal["full", "author", "year"]


class CitedKey(Struct, frozen=True, array_like=True, gc=False):
    """A bibliography key, and the part of its label to display."""

    key: str
    label_part: LabelPart = "full"


class BibliographicCitation(Struct, frozen=True, array_like=True, gc=False):
    """A citation of bibliography items. `source_text` is its source as it appears in summaries and sentences.

    `notes` has the text before each of `keys` and after the last, as HTML, Markdown and plain text.
    """

    form: CitationForm
    keys: tuple[CitedKey, ...]
    notes: tuple[tuple[str, str, str], ...]
    source_text: str


class Slot(Struct, frozen=True, array_like=True, gc=False):
    """A reference that the text alone cannot resolve.

    wiki     `[[target#fragment|label]]`
    embed    `![[target#fragment|label]]`, of a page or an attachment
    link     a Markdown or HTML link with no scheme or host; the target is percent-decoded and has no query
    image    a Markdown or HTML image with no scheme or host
    code     a one-line code span holding a slash or backslash, which may be a citation; the target is its text
    example  a fenced `example` block; the target is its TOML

    A `bibliography` slot has a `citation`, and its target is the keys.

    `line`, `column` and `length` cover the reference in the text. For code and examples they point at the target's
    first character. `sentence` is the plain sentence around a wiki or link slot, if it says more than the label.
    """

    kind: Literal["wiki", "embed", "link", "image", "code", "example", "bibliography"]
    target: str
    fragment: str
    line: int
    column: int
    length: int
    sentence: str = ""
    citation: BibliographicCitation | None = None


class Anchor(Struct, frozen=True, array_like=True, gc=False):
    """A target of links and embeds: a heading (`level` 1 to 6), or a `^block` or an HTML id (`level` 0).

    `text` is plain text: the heading, "^block" or the id. `markdown_id` is the fragment on the Markdown page. Its
    section or block contains the slots in `range(first_slot, end_slot)`.
    """

    level: int
    text: str
    id: str
    markdown_id: str
    first_slot: int
    end_slot: int


class CompiledMarkup(Struct, frozen=True, array_like=True, gc=False):
    """One compiled text. `body` is opaque outside the `markdown` package. `problems` are relative to the text.

    `title` is the plain text of a leading level-1 heading, and `summary` is the start of the first paragraph.
    """

    body: bytes
    slots: tuple[Slot, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    problems: tuple[Problem, ...] = ()
    title: str = ""
    summary: str = ""
    tags: tuple[str, ...] = ()


class Block(Struct, frozen=True, array_like=True, gc=False):
    """A leaf block of a document, from `line` to `end_line` inclusive.

    `text` is the plain text of a heading or paragraph on one line, with U+FFFC for each formula or code span (a heading
    keeps them as plain text), or the TeX of a display. `cells` is the Markdown source of a table row's cells.
    """

    kind: Literal["heading", "paragraph", "display", "header", "row", "code"]
    line: int
    end_line: int
    text: str = ""
    level: int = 0
    cells: tuple[str, ...] = ()


class _SlotValueBase(Struct, frozen=True, array_like=True, gc=False, tag=True):
    """The base class of the values that a slot can resolve to."""


class PageLink(_SlotValueBase, frozen=True):
    """A link to a page. `address` is its path from the site's root with no suffix, and `title` the default label."""

    address: str
    title: str
    id: str = ""
    markdown_id: str = ""


class FileLink(_SlotValueBase, frozen=True):
    """An attachment or a generated page, by its path from the site's root. `id` is an HTML id on that page."""

    path: str
    id: str = ""


class WebLink(_SlotValueBase, frozen=True):
    """An absolute URL, such as a permalink."""

    url: str


class BrokenLink(_SlotValueBase, frozen=True):
    """A reference with no target. Its label is displayed and marked as broken."""


class InertSlot(_SlotValueBase, frozen=True):
    """A slot that is not a reference. A link renders as its label, code as code, and an example block as nothing."""


class CitationView(_SlotValueBase, frozen=True):
    """A citation as a page displays it.

    `remark` describes any `state` other than "ok". `quote` is set only if the repository allows quotations. `failure`
    names a failed ledger row or an incomplete theorem in the cited lines. `no_link_reason` is the key in
    `entry.no_link` of the words that say why `url` is empty.
    """

    label: str
    url: str = ""
    state: str = "ok"
    remark: str = ""
    quote: str = ""
    failure: str = ""
    no_link_reason: str = ""


class ResolvedMarkup(Struct, frozen=True, array_like=True, gc=False):
    """Compiled markup with a value for each slot, which is all that rendering needs."""

    body: bytes
    slot_values: tuple[SlotValue, ...] = ()

    def iterate_nested_values(self) -> Iterator[SlotValue]:
        """Yield `slot_values` in document order, including those of each embed and example."""
        for value in self.slot_values:
            yield value
            if isinstance(value, Embed | ExampleView):
                yield from value.text.iterate_nested_values()


class Embed(_SlotValueBase, frozen=True):
    """The text of another page, displayed inline: all of it, or the section or block that `source.id` names."""

    source: PageLink
    text: ResolvedMarkup


class ExampleView(_SlotValueBase, frozen=True):
    """A worked example and the result of recomputing it."""

    text: ResolvedMarkup
    worked: ExampleResult


class BibliographyItem(Struct, frozen=True, array_like=True, gc=False):
    """A cited work. `id` is its HTML id in a reference list, and `text` its full reference.

    `year` includes any suffix, and is empty if a book formatted the item. `identity` is what a review covers. `files`
    has the repository and path of each file that the item was read from.
    """

    key: str
    id: str
    author_label: str
    year: str
    text: ResolvedMarkup
    identity: str
    files: tuple[tuple[str, str], ...]

    @property
    def label(self) -> str:
        """The label, such as "Roe 2020a"."""
        return f"{self.author_label} {self.year}".rstrip()


class BibliographicCitationView(_SlotValueBase, frozen=True):
    """A citation with the item for each of its keys, or None for a key that was not found."""

    citation: BibliographicCitation
    items: tuple[BibliographyItem | None, ...]


SlotValue = (
    BibliographicCitationView
    | PageLink
    | FileLink
    | WebLink
    | BrokenLink
    | InertSlot
    | CitationView
    | Embed
    | ExampleView
)
