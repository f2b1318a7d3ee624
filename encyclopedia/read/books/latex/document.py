"""What the interpreter has learned about the document so far."""

from collections import Counter

from msgspec import Struct, field

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import BlueprintAnnotation, Term
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.latex.events import Event

SECTION_LEVELS = {
    "part": -1, "chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4, "subparagraph": 5,
}  # fmt: skip


class Target(Struct, eq=False):
    r"""Something that a `\label` can name. `names` are its labels, and the other fields are those of `Label`."""

    kind: str
    number: str
    path: str
    line: int
    end_line: int
    kind_title: str = ""
    title: str = ""
    markup: str = ""
    problems: tuple[Problem, ...] = ()
    names: list[str] = []
    annotations: list[BlueprintAnnotation] = []


class TheoremClass(Struct, frozen=True):
    """A declared environment. `kind_title` is TeX, and `counter` is empty if it has no number.

    `label_prefix` is set for a tcolorbox theorem, whose title and label are mandatory arguments.
    """

    kind_title: str
    counter: str = ""
    label_prefix: str | None = None


class Environment(Struct, frozen=True):
    """An environment that begins as `theorem`, or else with the handler of the built-in one whose key is `builtin_key`.

    With neither, it only opens a group. `name` is passed to the handler.
    """

    name: str
    builtin_key: str = ""
    theorem: TheoremClass | None = None


class Proof(Struct):
    """A proof environment. `statement` is the one that precedes it, and `heading_label` is named in its heading."""

    statement: Target | None
    heading_label: str
    annotations: list[BlueprintAnnotation] = []


class Statement(Struct):
    """An open theorem-like environment. Its body is `events[start:]`, and it defines `term_names`."""

    target: Target
    events: list[Event]
    start: int
    term_names: list[str] = []


class Marker(Struct, frozen=True):
    """A term that is marked outside any statement, at `event_index` in the events of its division."""

    name: str
    event_index: int
    location: SourceLocation


class Division(Struct):
    """The text from one heading to the next. `level` is None for text that has no heading."""

    level: int | None
    title: str
    number: str
    kind_title: str
    path: str
    line: int
    text: str = ""
    targets: list[Target] = []
    terms: list[Term] = []
    markers: list[Marker] = []
    # Emphasized text outside statements, and the keys of the index entries that may confirm it as a term.
    emphases: list[Marker] = []
    index_keys: set[frozenset[str]] = set()
    # The glossary entries that the text prints, and the macros that its formulas call.
    glossary_keys: set[str] = set()
    math_macro_names: set[str] = set()
    # Whether `\printglossary` started the division.
    is_glossary: bool = False


class OpenList(Struct):
    """A list environment. `counter` is empty unless it numbers its items. `label_format` is TeX."""

    counter: str = ""
    label_format: str = ""
    is_description: bool = False
    is_glossary: bool = False
    # In a glossary, the current item.
    headword: Statement | None = None


class FloatState(Struct):
    """The `number` of the current float, which may be assigned before its caption is read."""

    number: str | None = None
    is_caption_pending: bool = False


class GlossaryEntry(Struct):
    """An entry of the `glossaries` package. `fields` are TeX."""

    fields: dict[str, str]
    location: SourceLocation
    end_line: int


class Document(Struct):
    """The state of one document. Command names are encoded, as by `encode_name`.

    A field is compared and restored when a segment is reused, unless `state.py` lists it as an exception.
    """

    files: BookFiles
    root_path: str
    term_commands: frozenset[str]
    # The emphasis commands that mark a term inside a definition, and `INDEX_COMMAND` if it is configured.
    emphasis_term_commands: frozenset[str]
    # The macros that are left unexpanded in formulas.
    project_macros: frozenset[str]

    # Results.
    divisions: list[Division]
    title_source: str = ""
    pdf_title_source: str = ""
    # The name of the language that a command, as opposed to a package option, made the main one.
    main_language: str = ""
    bibliography_paths: list[str] = []
    bibliography_items: list[tuple[str, str]] = []
    glossary_entries: dict[str, GlossaryEntry] = {}
    used_glossary_keys: dict[str, None] = {}
    has_printed_glossary: bool = False
    proofs: list[Proof] = []
    problems: list[Problem] = []

    # Files. `search_directories` are where `\input` looks, innermost last.
    open_paths: list[str] = []
    included_paths: list[str] = []
    search_directories: list[str] = []
    read_paths: dict[str, None] = {}
    # For each of `read_paths`, the labels that occur in its text.
    source_labels: list[dict[str, None]] = []
    # The file of the last chapter heading.
    chapter_path: str = ""
    paths_by_label_prefix: dict[str, str] = {}
    options_by_package: dict[str, list[str]] = {}
    option_handlers: dict[str, str] = {}
    current_package: str = ""
    package_depth: int = 0
    begin_document_hooks: list[str] = []
    # The replacement of each babel shorthand, and the characters that currently start one.
    shorthands: dict[str, str] = {}
    shorthand_characters: str = ""

    # Numbering. `base_class` is the built-in class whose numbering applies, and is empty if there is none.
    class_name: str = ""
    base_class: str = ""
    is_numbering_known: bool = False
    hides_equation_numbers: bool = False
    is_appendix: bool = False
    kind_titles: dict[str, str] = {}
    list_options: dict[tuple[str, int], dict[str, str]] = {}
    last_item_numbers: dict[str, int | None] = {}

    # The current context.
    is_in_preamble: bool = False
    is_finished: bool = False
    is_recording: bool = True
    is_in_table: bool = False
    is_in_proof: bool = False
    capture_depth: int = 0
    subdocument_depth: int = 0
    glossary_level: int | None = None
    target: Target | None = None
    statement: Statement | None = None
    proof: Proof | None = None
    # The statement to which a proof that starts here belongs.
    provable_statement: Target | None = None
    open_lists: tuple[OpenList, ...] = ()
    float_counter: str = ""
    float_state: FloatState = field(default_factory=FloatState)
    # The counter that the begin code of the current user-defined environment stepped, and its target.
    stepped_counter: tuple[str, Target] | None = None
    subequation_displays: list[tuple[str, list[str]]] | None = None

    # Evidence of how the book marks its terms. It omits the segments that were reused.
    macro_use_counts: Counter[str] = field(default_factory=Counter)
    definition_count: int = 0
    indexed_emphasis_count: int = 0
    # For each command, the number of definitions that use it.
    definition_counts_by_command: Counter[str] = field(default_factory=Counter)

    def add_target(self, target: Target) -> Target:
        """Add `target` to the current division, and return it."""
        if self.is_recording:
            self.divisions[-1].targets.append(target)
        return target
