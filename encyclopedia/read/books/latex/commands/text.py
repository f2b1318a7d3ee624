"""Fonts, accents, symbols, footnotes and the commands that mark terms."""

import re

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.commands.counters import create_target, set_current_target, step_counter
from encyclopedia.read.books.latex.document import Marker
from encyclopedia.read.books.latex.events import InlineKind, Start
from encyclopedia.read.books.latex.expander import Group
from encyclopedia.read.books.latex.interpreter import TERM_MARKER, Interpreter
from encyclopedia.read.books.latex.macros import Macro, parse_signature
from encyclopedia.read.books.latex.numbers import read_integer, skip_dimension
from encyclopedia.read.books.latex.plain_text import render_inline_text
from encyclopedia.read.books.latex.symbols import SYMBOLS
from encyclopedia.read.books.latex.term_names import (
    EMPHASIS_COMMANDS,
    INDEX_COMMAND,
    clean_term_name,
    find_emphasized_parameter,
    parse_index_entry,
)
from encyclopedia.read.books.latex.tokens import (
    LOWERCASE_TILDE,
    TOKEN_PATTERN,
    decode_text,
    format_command,
    parse_command,
)
from encyclopedia.tex.accents import COMBINING_CHARACTER_BY_ACCENT, apply_accent

COMMANDS = CommandTable()

_MAX_TERM_EVENTS = 20
_FONT_COMMANDS: dict[str, InlineKind] = {
    **dict.fromkeys(("emph", "textit", "textsl", "underline", "uline", "ul"), "em"),
    "textbf": "strong",
    "texttt": "code",
    "textsuperscript": "sup",
    "textsubscript": "sub",
}
_FONT_DECLARATIONS: dict[str, InlineKind] = {
    **dict.fromkeys(("em", "it", "itshape", "sl", "slshape"), "em"),
    **dict.fromkeys(("bf", "bfseries"), "strong"),
    **dict.fromkeys(("tt", "ttfamily"), "code"),
}
_DIMENSION_COMMANDS = """vskip hskip kern penalty parindent parskip baselineskip itemsep parsep topsep leftskip
    hangindent hangafter looseness tolerance emergencystretch hbadness vbadness hfuzz tabcolsep arraycolsep unitlength
    abovedisplayskip belowdisplayskip widowpenalty clubpenalty spacefactor raise lower fboxsep jot rightskip"""
_RULE_DIMENSION = re.compile(r"\s*(?:width|height|depth)")
_BOX_SIZE = re.compile(r"\s*(?:to|spread)")
_CHARACTER_CODE = re.compile(r"\s*(?:`\\?(.)|\"([0-9A-F]{1,5}))")
_CATEGORY_CODE = re.compile(r"`\\?(.)\x04?\s*=?\s*(\d+|\\active) ?")


def _start_font(interpreter: Interpreter, name: str, kind: InlineKind) -> None:
    document, events = interpreter.document, interpreter.events
    interpreter.start_element(Start(kind))
    if kind == "code":
        interpreter.set_in_group(interpreter, "is_typewriter", True)
    statement = document.statement
    if name in EMPHASIS_COMMANDS and statement and statement.target.kind == "definition" and not document.is_in_proof:
        document.macro_use_counts[name] += 1
        # The labels of items, which are captured separately, name cases and not terms.
        if name in document.emphasis_term_commands and events is statement.events:
            start = len(events)
            interpreter.call_on_close(lambda: _add_term(interpreter, render_inline_text(events[start:])))
    elif name in EMPHASIS_COMMANDS and not statement and events is interpreter.body_events:
        _record_emphasis(interpreter)


def _record_emphasis(interpreter: Interpreter) -> None:
    """Add the text of the element that has just started to the division's `emphases`, when its group closes."""
    events, division = interpreter.events, interpreter.document.divisions[-1]
    start, location = len(events), interpreter.input.get_location()

    def add_emphasis() -> None:
        is_short = len(events) - start <= _MAX_TERM_EVENTS
        if is_short and (name := clean_term_name(render_inline_text(events[start:]))):
            division.emphases.append(Marker(name, start, location))

    if not interpreter.document.is_in_preamble:
        interpreter.call_on_close(add_emphasis)


@COMMANDS.text.register(INDEX_COMMAND)
def _record_index_entry(interpreter: Interpreter, _: str) -> None:
    interpreter.input.read_optional_argument()
    interpreter.document.divisions[-1].index_keys |= parse_index_entry(decode_text(interpreter.input.read_argument()))


@COMMANDS.text.register(" ".join(_FONT_COMMANDS))
def _apply_font_to_argument(interpreter: Interpreter, name: str) -> None:
    interpreter.open_argument_group()
    _start_font(interpreter, name, _FONT_COMMANDS[name])


@COMMANDS.text.register(" ".join(_FONT_DECLARATIONS))
def _apply_font_to_group(interpreter: Interpreter, name: str) -> None:
    if len(interpreter.groups) > 1:
        _start_font(interpreter, name, _FONT_DECLARATIONS[name])


def _add_term(interpreter: Interpreter, text: str) -> None:
    document = interpreter.document
    if not (name := clean_term_name(text)) or not document.is_recording:
        return
    if document.statement and not document.is_in_proof:
        document.statement.term_names.append(name)
    else:
        event_index = len(interpreter.body_events)
        document.divisions[-1].markers.append(Marker(name, event_index, interpreter.input.get_location()))


@COMMANDS.text.register(TERM_MARKER)
def _execute_term_marker(interpreter: Interpreter, _: str) -> None:
    """Record the term in the arguments of the running command, and then execute that command."""
    key, source = interpreter.command_key, interpreter.input
    meaning = interpreter.get_meaning(key)
    if isinstance(meaning, Macro) and meaning.parameters:
        arguments = meaning.read_arguments(source)
        index = find_emphasized_parameter(meaning)
        if index is None:
            index = next((index for index, item in enumerate(meaning.parameters) if item.kind == "mandatory"), 0)
        name, expansion = arguments[index], meaning.substitute_arguments(arguments)
    else:
        _, _, name = Macro("", parse_signature("som")).read_arguments(source)
        if isinstance(meaning, Macro):
            expansion = f"{meaning.body}{{{name}}}"
        elif interpreter.table.has_command(meaning):
            # The alias has the built-in meaning, and is not itself a marker.
            interpreter.set_meaning("\x01marker", meaning)
            expansion = f"{format_command('\x01marker')}{{{name}}}"
        else:
            expansion = rf"\emph{{{name}}}"
    interpreter.add_cost(len(expansion))
    _add_term(interpreter, interpreter.capture_text(name))
    source.push_text(expansion)


@COMMANDS.text.register("footnote footnotetext marginpar marginnote sidenote endnote")
def _start_footnote(interpreter: Interpreter, name: str) -> None:
    has_explicit_mark = interpreter.input.read_optional_argument() is not None
    interpreter.input.read_optional_argument()
    interpreter.open_argument_group()
    interpreter.start_element(Start("footnote"))
    if name == "footnote":
        number = "" if has_explicit_mark else step_counter(interpreter, "footnote")
        set_current_target(interpreter, create_target(interpreter, "footnote", number))


@COMMANDS.text.register(" ".join(SYMBOLS))
def _add_symbol(interpreter: Interpreter, name: str) -> None:
    interpreter.events.append(SYMBOLS[name])


@COMMANDS.text.register(" ".join(COMBINING_CHARACTER_BY_ACCENT))
def _add_accented_letter(interpreter: Interpreter, name: str) -> None:
    if text := apply_accent(name, interpreter.capture_text(interpreter.input.read_argument())):
        interpreter.events.append(text)


@COMMANDS.text.register("char symbol")
def _add_character(interpreter: Interpreter, name: str) -> None:
    if name == "symbol":
        interpreter.input.push_text(interpreter.input.read_argument())
    if match := interpreter.input.consume_pattern(_CHARACTER_CODE):
        code: int | None = ord(match[1]) if match[1] else int(match[2], 16)
    else:
        code = read_integer(interpreter)
    if code and 0 < code < 0xD800 and chr(code).isprintable():
        interpreter.events.append(chr(code))
    else:
        interpreter.add_unconverted("", "a character that is given by its position in a font is not shown")


@COMMANDS.text.register("MakeUppercase MakeLowercase MakeTextUppercase")
def _convert_case(interpreter: Interpreter, name: str) -> None:
    convert = str.upper if "upper" in name.lower() else str.lower
    text_events = interpreter.capture_events(interpreter.input.read_argument())
    interpreter.events += (convert(event) if isinstance(event, str) else event for event in text_events)


@COMMANDS.text.register("uppercase lowercase")
def _convert_token_case(interpreter: Interpreter, name: str) -> None:
    """Convert the characters of the argument before it is executed, so that a definition in it is converted too."""
    source, convert = interpreter.input, str.upper if name == "uppercase" else str.lower
    while key := parse_command(source.peek_token()):
        source.read_token()
        if not interpreter.expand_command(key):
            return
    tokens = TOKEN_PATTERN.finditer(source.read_argument())
    tilde = str(interpreter.meanings.get(LOWERCASE_TILDE, "~")) if name == "lowercase" else "~"
    source.push_text("".join(token[0] if token[1] else convert(token[0]).replace("~", tilde) for token in tokens))


@COMMANDS.text.register("xspace")
def _add_conditional_space(interpreter: Interpreter, _: str) -> None:
    token = interpreter.input.peek_token(skips_spaces=False)
    if token not in ",.'/?;:!~-)}{" and parse_command(token) not in (
        "footnote",
        "footnotemark",
        "/",
        "egroup",
        "xspace",
    ):
        interpreter.events.append(" ")


@COMMANDS.text.register("par")
def _break_paragraph(interpreter: Interpreter, _: str) -> None:
    interpreter.break_paragraph()


@COMMANDS.text.register("bgroup begingroup")
def _open_group(interpreter: Interpreter, _: str) -> None:
    interpreter.open_group(Group())


@COMMANDS.text.register("egroup endgroup")
def _close_group(interpreter: Interpreter, _: str) -> None:
    interpreter.close_brace_group()


@COMMANDS.text.register(_DIMENSION_COMMANDS)
def _ignore_dimension(interpreter: Interpreter, name: str) -> None:
    skip_dimension(interpreter)
    if name == "hskip":
        interpreter.events.append(" ")


@COMMANDS.text.register("hrule vrule hbox vbox vtop")
def _ignore_box_dimensions(interpreter: Interpreter, name: str) -> None:
    while interpreter.input.consume_pattern(_RULE_DIMENSION if name.endswith("rule") else _BOX_SIZE):
        skip_dimension(interpreter)


@COMMANDS.text.register("catcode")
def _set_category_code(interpreter: Interpreter, _: str) -> None:
    match = interpreter.input.consume_pattern(_CATEGORY_CODE)
    if match and match[1] in "@\x01":
        interpreter.input.push_text(format_command("makeatletter" if match[2] == "11" else "makeatother"))


for _name in (" ", "\n", "\t"):
    COMMANDS.text_macros[_name] = Macro(" ")
