"""Labels, cross-references, citations and links."""

import re

from encyclopedia.read.books.latex.command_table import CommandTable, create_macros
from encyclopedia.read.books.latex.commands.counters import create_target
from encyclopedia.read.books.latex.document import Document
from encyclopedia.read.books.latex.events import END, Citation, Code, Reference, Start
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.markup import render_inline_markup
from encyclopedia.read.books.latex.tokens import decode_text, parse_key_values, split_names
from encyclopedia.read.books.placeholders import ReferenceStyle

COMMANDS = CommandTable()
COMMANDS.text_macros |= {
    **create_macros("crefrange Crefrange", "smm", r"\cref{#2} to~\ref{#3}"),
    **create_macros("hyperlink hypertarget", "mm", "#2"),
    **create_macros("doi", "m", r"\href{https://doi.org/#1}{doi:#1}"),
}

REFERENCE_COMMANDS: dict[str, ReferenceStyle] = {
    **dict.fromkeys(("ref", "vref", "labelcref", "subref"), "number"),
    **dict.fromkeys(("cref", "Cref", "autoref", "Autoref", "Vref", "thref", "zcref", "fullref"), "named"),
    **dict.fromkeys(("nameref", "titleref"), "title"),
    "eqref": "parenthesized",
}
_TEXTUAL_CITATIONS = "citet Citet textcite Textcite citeauthor Citeauthor citealt citeasnoun"
_CITATION_KEY = re.compile(r"[^\s{}\\%]+")
_URL = re.compile(r"\s*\{([^{}\n\\]*(?:\\[^a-zA-Z][^{}\n\\]*)*)\}")
_URL_ESCAPE = re.compile(r"\\([#%&_~$])")


def add_label(interpreter: Interpreter, name: str) -> None:
    """Give the current target the label `name`."""
    document = interpreter.document
    if name and document.is_recording:
        (document.target or create_target(interpreter, "", "")).names.append(name)


def _qualify_label(document: Document, label: str) -> str:
    r"""Return `label`, as `PATH#LABEL` if it has the prefix of an `\externaldocument`."""
    if document.paths_by_label_prefix:
        for length in range(min(len(label) - 1, 100), 0, -1):
            if path := document.paths_by_label_prefix.get(label[:length]):
                is_local = any(label in labels for labels in document.source_labels)
                return label if is_local else f"{path}#{label[length:]}"
    return label


@COMMANDS.text.register("label zlabel")
def _add_label(interpreter: Interpreter, _: str) -> None:
    interpreter.input.read_optional_argument()
    add_label(interpreter, interpreter.read_name())


@COMMANDS.text.register(" ".join(REFERENCE_COMMANDS))
def _add_references(interpreter: Interpreter, command: str) -> None:
    interpreter.input.consume_token("*")
    if command == "zcref":
        interpreter.input.read_optional_argument()
    argument = interpreter.read_name()
    labels = split_names(argument) if command.lower().endswith("cref") else [argument]
    for index, label in enumerate(labels):
        if index:
            interpreter.events.append(" and " if index == len(labels) - 1 else ", ")
        interpreter.events.append(Reference(_qualify_label(interpreter.document, label), REFERENCE_COMMANDS[command]))


@COMMANDS.text.register("pageref vpageref cpageref autopageref")
def _add_page_reference(interpreter: Interpreter, command: str) -> None:
    interpreter.input.consume_token("*")
    label = _qualify_label(interpreter.document, interpreter.read_name())
    # Page numbers cannot be known, so the reference names its target.
    interpreter.events += "of " if command == "pageref" else "the page of ", Reference(label, "named")


@COMMANDS.text.register("hyperref")
def _start_reference_link(interpreter: Interpreter, _: str) -> None:
    label = interpreter.input.read_optional_argument()
    if label is None:
        for _index in range(3):
            interpreter.input.read_argument()
        return
    label = _qualify_label(interpreter.document, decode_text(interpreter.expand_text(label)).strip())
    interpreter.open_argument_group()
    interpreter.start_element(Start("reference", label))


@COMMANDS.text.register(
    f"cite Cite citep Citep citealp parencite Parencite autocite Autocite footcite smartcite supercite fullcite "
    f"citeyear citeyearpar shortcite {_TEXTUAL_CITATIONS}"
)
def _add_citation(interpreter: Interpreter, command: str) -> None:
    source = interpreter.input
    source.consume_token("*")
    first_note, second_note = source.read_optional_argument(), source.read_optional_argument()
    keys = [key for key in split_names(interpreter.read_name()) if _CITATION_KEY.fullmatch(key)]
    if second_note is not None and first_note:
        interpreter.events += *interpreter.capture_events(first_note), " "
    note = interpreter.capture_events((first_note if second_note is None else second_note) or "")
    if keys:
        interpreter.events.append(Citation(keys, note, command in _TEXTUAL_CITATIONS.split()))


@COMMANDS.environments.register("thebibliography")
def _read_bibliography_items(interpreter: Interpreter, name: str) -> None:
    interpreter.input.read_argument()
    body = interpreter.input.read_until(rf"\end{{{name}}}")
    interpreter.input.push_text(rf"\end{{{name}}}")
    for item in re.split(r"\\bibitem(?![a-zA-Z])", body)[1:]:
        interpreter.input.push_text(f"{item}\\bibitem ")
        interpreter.input.read_optional_argument()
        key = interpreter.read_name()
        markup, _ = render_inline_markup(interpreter.capture_events(interpreter.input.read_until("\\bibitem")))
        interpreter.document.bibliography_items.append((key, markup))


@COMMANDS.text.register("bib")
def _read_amsrefs_item(interpreter: Interpreter, _: str) -> None:
    interpreter.input.consume_token("*")
    key, _entry_type, body = (
        interpreter.read_name(),
        interpreter.input.read_argument(),
        interpreter.input.read_argument(),
    )
    fields = parse_key_values(body)
    authors = [parse_key_values(text).get("author", "") for text in re.split(r"(?=\bauthor\s*=)", body)]
    details = ", ".join(fields[name] for name in ("journal", "volume", "publisher", "date", "note") if name in fields)
    parts = "; ".join(filter(None, authors)), rf"\emph{{{fields.get('title', '')}}}", details
    source = " ".join(part.removesuffix(".") + "." for part in parts if part)
    interpreter.document.bibliography_items.append((key, render_inline_markup(interpreter.capture_events(source))[0]))


def _read_url(interpreter: Interpreter) -> str:
    literal = interpreter.input.consume_pattern(_URL)
    return _URL_ESCAPE.sub(r"\1", decode_text(literal[1]) if literal else interpreter.read_name()).strip()


@COMMANDS.text.register("url nolinkurl")
def _add_url(interpreter: Interpreter, command: str) -> None:
    url = _read_url(interpreter)
    interpreter.events += (Start("link", url), Code(url), END) if command == "url" else (Code(url),)


@COMMANDS.text.register("href")
def _start_link(interpreter: Interpreter, _: str) -> None:
    interpreter.input.read_optional_argument()
    url = _read_url(interpreter)
    interpreter.open_argument_group()
    interpreter.start_element(Start("link", url))
