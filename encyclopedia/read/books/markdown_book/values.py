"""The values that the steps of a Markdown book's reader exchange."""

import posixpath

from msgspec import Struct

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import Label, SectionHeading, Term
from encyclopedia.read.books.markdown_book.config import Config
from encyclopedia.tex.macros import Macro

# Noncharacters, like those of `placeholders.py`. The first replaces text that could not be read. The others enclose
# the index of an `Item`, and become the `\tag` of its display.
UNREAD_MARK, TAG_START, TAG_END = "\ufddd", "\ufdde", "\ufddf"
# Prefixes for the label of a reference: the target's kind selects the style, or the label may be a citation key.
AUTOMATIC_STYLE_PREFIX, CITATION_PREFIX = "?", "@"


class BookContext(Struct, frozen=True):
    """Everything outside a chapter's files that affects how it is parsed.

    `document_class` names a subclass of `Document` as `module:class`. `directory` is where a path that starts with "/"
    starts. `settings` are specific to the format. `paths_by_stem` maps a path without its suffix to a chapter's path.
    """

    document_class: str
    directory: str
    settings: Config = {}
    macros: dict[str, Macro] = {}
    paths_by_stem: dict[str, str] = {}
    term_commands: tuple[str, ...] = ()
    text_commands: tuple[str, ...] = ()
    overridden_macro_names: tuple[str, ...] = ()


class TocEntry(Struct, frozen=True):
    """A chapter in the table of contents, which names it at `location`. `depth` is 0 at the top level.

    A `title` replaces the chapter's own. `number` is set only if the table of contents alone determines it.
    `numbered_depth` is how many levels of headings are numbered, starting with the chapter's title.
    """

    path: str
    page: str
    location: SourceLocation
    title: str = ""
    kind_title: str = "Chapter"
    number: str = ""
    depth: int = 0
    numbered_depth: int = 0
    restarts_numbering: bool = False


class BookPlan(Struct, frozen=True):
    """What a book's configuration says."""

    context: BookContext
    entries: list[TocEntry]
    title: str = ""
    url_template: str = ""
    bibliography_paths: list[str] = []
    language: str = ""


class Include(Struct, frozen=True):
    """A directive at `text[start:end]` that includes the file `path`, with `indent` before each line.

    `line_ranges` count from 1 and include both ends. If `is_block`, blank lines surround the included text. The other
    fields are regular expressions: for the lines that the selection starts at and ends at, and for lines to omit.
    """

    start: int
    end: int
    path: str
    indent: str = ""
    is_block: bool = False
    line_ranges: tuple[tuple[int, int], ...] = ()
    start_pattern: str = ""
    end_pattern: str = ""
    includes_start: bool = False
    includes_end: bool = False
    omit_pattern: str = ""


class Item(Struct, frozen=True, array_like=True):
    """Something that may have a number, and its `labels`, which have none yet.

    `counter` is "title" for the chapter itself, "heading", "unread" where text is missing, the name of any other
    counter, or "" for an item that takes no number. `level` is a heading's, and is 0 for other items. `end_index` is
    the last line in the chapter's text, with includes expanded.
    """

    labels: tuple[Label, ...]
    counter: str
    level: int = 0
    end_index: int = 0


class ScannedChapter(Struct, frozen=True, array_like=True):
    """A chapter before numbering. `items[0]` is the chapter itself, and has at least one label.

    `section_item_indexes` has the index in `items` of each section's heading. `marker_texts` has the text of each use
    of each possible term marker. `metadata` is the part of the front matter that affects the whole book.
    """

    title: str
    items: tuple[Item, ...]
    section_headings: tuple[SectionHeading, ...] = (SectionHeading("", 1),)
    section_item_indexes: tuple[int, ...] = (0,)
    section_texts: tuple[str, ...] = ("",)
    terms: tuple[Term, ...] = ()
    macros: dict[str, Macro] = {}
    marker_texts: dict[str, list[str]] = {}
    metadata: Config = {}
    problems: tuple[Problem, ...] = ()


def resolve_path(target: str, referrer_path: str, root_directory: str = "") -> str:
    """Return the path of `target`, which is relative to the file `referrer_path` or, after "/", to `root_directory`."""
    directory = root_directory if target.startswith("/") else posixpath.dirname(referrer_path)
    return posixpath.normpath(posixpath.join(directory, target.lstrip("/")))


def get_page(path: str, root_directory: str) -> str:
    """Return `path` relative to `root_directory`, without its suffix."""
    return posixpath.splitext(posixpath.relpath(f"/{path}", f"/{root_directory}"))[0]
