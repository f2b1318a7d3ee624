"""Sectioning commands, the title, and the front matter, main matter and appendices."""

from encyclopedia.read.books.latex.command_table import CommandTable, create_macros
from encyclopedia.read.books.latex.commands.counters import (
    create_target,
    set_current_target,
    set_number_format,
    step_counter,
)
from encyclopedia.read.books.latex.commands.files import has_numbered_chapters
from encyclopedia.read.books.latex.divisions import complete_division
from encyclopedia.read.books.latex.document import SECTION_LEVELS, Division
from encyclopedia.read.books.latex.events import END, Start
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.markup import render_inline_markup
from encyclopedia.read.books.latex.plain_text import render_inline_text
from encyclopedia.read.books.latex.tokens import encode_name, parse_key_values

COMMANDS = CommandTable()
COMMANDS.text_macros |= {
    **create_macros("addpart", "som", r"\part*{#3}"),
    **create_macros("addchap", "som", r"\chapter*{#3}"),
    **create_macros("addsec", "som", r"\section*{#3}"),
    **create_macros("minisec", "m", r"\paragraph*{#1}"),
    **create_macros("@startsection", "mmmmmm", r"\csname#1\endcsname"),
}

# Deeper headings are run-in text.
MAX_DIVISION_LEVEL = SECTION_LEVELS["subsubsection"]
_GLOSSARY_TITLES = {"glossary", "glossary of terms", "glossaire", "glossar", "glosario"}


def start_division(
    interpreter: Interpreter, level: int, title: str, number: str = "", kind_title: str = ""
) -> Division:
    """End the current division, and start and return one whose heading is at the current command."""
    document, location = interpreter.document, interpreter.input.get_location()
    complete_division(interpreter)
    document.divisions.append(Division(level, title, number, kind_title, location.file, location.line))
    interpreter.is_at_heading = True
    for group in interpreter.groups:
        group.has_recent_callback = False
    if level == SECTION_LEVELS["chapter"]:
        document.chapter_path = location.file
    if document.glossary_level is not None and level <= document.glossary_level:
        document.glossary_level = None
    return document.divisions[-1]


def _number_heading(interpreter: Interpreter, name: str, is_starred: bool) -> str:
    """Step the counter `name` if such a heading is numbered here, and return the number or ""."""
    depth = interpreter.counters.get_value("secnumdepth")
    level = 0 if name == "part" and "chapter" not in interpreter.counters else SECTION_LEVELS[name]
    is_too_deep = depth is not None and level > depth
    if is_starred or is_too_deep or (name == "chapter" and not has_numbered_chapters(interpreter)):
        # In the KOMA-Script classes, a heading without a number also resets counters.
        if interpreter.document.base_class.startswith("scr"):
            interpreter.counters.reset_descendants(name)
        return ""
    if depth is None:
        interpreter.counters.set_value(name, None)
    return step_counter(interpreter, name)


@COMMANDS.text.register(" ".join(SECTION_LEVELS))
def _add_heading(interpreter: Interpreter, name: str) -> None:
    document, source, level = interpreter.document, interpreter.input, SECTION_LEVELS[name]
    if source.peek_token() == "}":
        # The command is the argument of an unknown one that formats headings.
        return
    is_starred = source.consume_token("*")
    while source.read_optional_argument() is not None:
        pass
    title = source.read_argument()
    if document.is_in_preamble or document.package_depth:
        return
    if level <= SECTION_LEVELS["section"] and document.statement and not document.capture_depth:
        _close_statements(interpreter)
    number = _number_heading(interpreter, name, is_starred)
    is_division = level <= MAX_DIVISION_LEVEL and not document.statement and not document.capture_depth
    division = start_division(interpreter, level, "", number) if is_division else None
    target = create_target(interpreter, name, number)
    if document.is_appendix and name == _get_top_counter(interpreter):
        target.kind_title = document.kind_titles.get("appendix", "Appendix")
    set_current_target(interpreter, target)
    title_events = interpreter.capture_events(title)
    target.title, _ = render_inline_markup(title_events)
    interpreter.break_paragraph()
    if not division:
        interpreter.events += Start("strong"), *title_events, END, " "
        return
    division.title, division.kind_title = render_inline_text(title_events), target.kind_title
    if division.title.lower() in _GLOSSARY_TITLES:
        document.glossary_level = level


def _close_statements(interpreter: Interpreter) -> None:
    """Close the open statements, which a chapter or section heading shows to lack their ends."""
    while (statement := interpreter.document.statement) and not interpreter.groups[-1].is_boundary:
        interpreter.close_groups(len(interpreter.groups) - 1)
        if interpreter.document.statement is not statement:
            kind, line = statement.target.kind, statement.target.line
            interpreter.report_unread_text(f"the {kind} on line {line} is not closed before this heading")


def _get_top_counter(interpreter: Interpreter) -> str:
    return "chapter" if "chapter" in interpreter.counters else "section"


@COMMANDS.text.register("frontmatter mainmatter backmatter")
def _start_matter(interpreter: Interpreter, name: str) -> None:
    interpreter.input.consume_token("*")
    is_main_matter, counters = name == "mainmatter", interpreter.counters
    interpreter.set_meaning(encode_name("if@mainmatter"), "iftrue" if is_main_matter else "iffalse", is_global=True)
    if interpreter.document.base_class == "memoir":
        counters.set_value("secnumdepth", counters.get_value("maxsecnumdepth") if is_main_matter else -10)
        for counter in ("figure", "table"):
            command = "counterwithin" if is_main_matter else "counterwithout"
            interpreter.input.push_text(rf"\{command}{{{counter}}}{{chapter}}")
            if name == "backmatter":
                counters.set_value(counter, 0)


@COMMANDS.text.register("appendix")
def _start_appendix(interpreter: Interpreter, _: str) -> None:
    counter = _get_top_counter(interpreter)
    interpreter.document.is_appendix = True
    interpreter.counters.set_value(counter, 0)
    interpreter.counters.set_value("section" if counter == "chapter" else "subsection", 0)
    set_number_format(interpreter, counter, rf"\Alph{{{counter}}}")


@COMMANDS.environments.register("appendices")
def _begin_appendices(interpreter: Interpreter, name: str) -> None:
    counter, counters = _get_top_counter(interpreter), interpreter.counters
    key = encode_name(f"the{counter}")
    main_value, main_format = counters.get_value(counter), interpreter.get_meaning(key)
    _start_appendix(interpreter, name)
    if "@appendices" in counters:
        counters.set_value(counter, counters.get_value("@appendices"))

    def restore_numbering() -> None:
        interpreter.document.is_appendix = False
        counters.set_value("@appendices", counters.get_value(counter))
        counters.set_value(counter, main_value)
        interpreter.set_meaning(key, main_format, is_global=True)

    interpreter.call_on_close(restore_numbering)


@COMMANDS.environments.register("subappendices")
def _begin_subappendices(interpreter: Interpreter, _: str) -> None:
    parent = _get_top_counter(interpreter)
    counter = "section" if parent == "chapter" else "subsection"
    interpreter.counters.set_value(counter, 0)
    set_number_format(interpreter, counter, rf"\the{parent}.\Alph{{{counter}}}", is_global=False)


@COMMANDS.text.register("title")
def _set_title(interpreter: Interpreter, _: str) -> None:
    interpreter.input.read_optional_argument()
    title = interpreter.input.read_argument()
    interpreter.document.title_source = interpreter.document.title_source or title


@COMMANDS.text.register("hypersetup")
def _set_pdf_title(interpreter: Interpreter, _: str) -> None:
    options = parse_key_values(interpreter.input.read_argument())
    title = options.get("pdftitle") or parse_key_values(options.get("pdfinfo", "")).get("Title")
    interpreter.document.pdf_title_source = title or interpreter.document.pdf_title_source
