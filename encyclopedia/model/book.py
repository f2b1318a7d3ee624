"""A book as its reader returns it, whatever its format.

A `path` is relative to the book's repository, and lines count from 1. A `number` is the one that the book prints, or
"" if it prints none or the number cannot be known. An `anchor` is an element id in the published edition, or "" if it
is unknown.

A `markup` field is in this project's Markdown dialect, with the book's macros expanded and without comments. It writes
citations as `\\cite[note]{keys}` or `\\citet{keys}`, and relative links start at the directory of its `path`. Whatever
depends on the book's numbering is a placeholder from `read/books/placeholders.py`.
"""

from typing import Literal

from msgspec import Struct

from encyclopedia.diagnostics import Problem
from encyclopedia.model.project import Macros

# Replaces a formula, a code span or anything else that is not prose in the text of a section.
OBJECT_REPLACEMENT = "\ufffc"

# The kinds of statement that comment on the text, and so have no proof.
COMMENTARY_KINDS = frozenset(("remark", "example", "exercise", "note", "notation", "question", "warning"))


class SectionHeading(Struct, frozen=True, array_like=True, gc=False):
    """The start of a section. `title` is plain text. `path` is empty if it is that of the chapter."""

    title: str
    line: int
    path: str = ""
    anchor: str = ""
    number: str = ""


class BlueprintAnnotation(Struct, frozen=True, array_like=True, gc=False):
    """A command of leanblueprint, such as "uses", with one item of its argument list, or "" if it has no argument."""

    command: str
    argument: str
    path: str
    line: int
    is_in_proof: bool
    column: int = 0


class Label(Struct, frozen=True, array_like=True, gc=False):
    """A part of the book that has a label, a number or both. `name` is the label, or "" if there is none.

    `kind` is "equation", "part", "chapter", "section", "figure", "table", "item", "target" or, for a statement, its
    class in lower case, such as "definition". `kind_title` is the word that the book prints before the number, and
    `title` is inline markup. `markup` is the body of a statement, or for an equation the TeX of its whole display
    without delimiters; other kinds have none. `problems` say what `markup` could not represent, and are reported only
    if an entry selects it. `annotations` are those of a statement and of its proofs.
    """

    name: str
    kind: str
    number: str
    path: str
    line: int
    end_line: int
    section_index: int
    anchor: str = ""
    kind_title: str = ""
    title: str = ""
    markup: str = ""
    problems: tuple[Problem, ...] = ()
    annotations: tuple[BlueprintAnnotation, ...] = ()


class Term(Struct, frozen=True, array_like=True, gc=False):
    """A term that the book defines. `name` and `aliases` are plain text.

    `origin` is "glossary" for a headword, "statement" for the title of a definition block or a marker inside any
    statement, and "marker" for a marker in a paragraph. `markup` is the glossary's definition, the statement's body or
    that paragraph, and the lines are its own. `label` is the `name` of the statement, if it has one.
    """

    name: str
    origin: Literal["glossary", "statement", "marker"]
    path: str
    line: int
    end_line: int
    section_index: int
    markup: str
    anchor: str = ""
    label: str = ""
    aliases: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()


class BookChapter(Struct, frozen=True, array_like=True):
    """One chapter. `title` is plain text, and `kind_title` is the word before its number, such as "Appendix".

    `page` is the value of `{path}` in its URL: the path from the root of the published edition, without a suffix.
    `section_headings` and `section_texts` have one item per section, and each `section_index` refers to them. Section
    0 is the text before the first section heading, and has an empty title. A section's text is plain, with one
    paragraph per line and U+FFFC for each formula or code span. `labels` and `terms` are in reading order.
    """

    title: str
    kind_title: str
    number: str
    path: str
    line: int
    page: str
    section_headings: tuple[SectionHeading, ...]
    section_texts: tuple[str, ...]
    labels: tuple[Label, ...] = ()
    terms: tuple[Term, ...] = ()


class ParsedBook(Struct, frozen=True, array_like=True):
    """A whole book, with the settings from its own configuration.

    `url_template` is the address of a published page, with `{path}` for `BookChapter.page`, or "" if it is unknown.
    `bibliography_paths` are BibTeX files, and `bibliography_items` are the key and inline markup of each reference that
    the book formats itself. `macros` are the book's math macros, with their bodies fully expanded. The file in the
    location of a problem is a `path`. A problem with the code "unread-chapter" means that some text was not read.
    `language` is the tag of the language that the book declares, or "" if it declares none.
    """

    title: str = ""
    url_template: str = ""
    chapters: tuple[BookChapter, ...] = ()
    bibliography_paths: tuple[str, ...] = ()
    bibliography_items: tuple[tuple[str, str], ...] = ()
    macros: Macros = ()
    problems: tuple[Problem, ...] = ()
    language: str = ""
