"""The commands that are rewritten inside a formula."""

import re
from collections.abc import Sequence

from encyclopedia.read.books.latex import events
from encyclopedia.read.books.latex.command_table import HandlerTable
from encyclopedia.read.books.latex.commands.counters import PRINT_COMMANDS, read_printed_number
from encyclopedia.read.books.latex.commands.definitions import PROOF_TREE_COMMANDS
from encyclopedia.read.books.latex.commands.environments import CLOSE_ENVIRONMENT, format_environment_end
from encyclopedia.read.books.latex.commands.references import REFERENCE_COMMANDS
from encyclopedia.read.books.latex.commands.statements import START_BODY
from encyclopedia.read.books.latex.commands.verbatim import PICTURE_ENVIRONMENTS, skip_environment, skip_proof_tree
from encyclopedia.read.books.latex.formula_scanner import FormulaScanner, MathHandler
from encyclopedia.read.books.latex.macros import Macro, parse_signature
from encyclopedia.read.books.latex.numbers import skip_dimension
from encyclopedia.read.books.latex.tokens import InterpreterError, decode_text, encode_name, format_command
from encyclopedia.read.books.placeholders import format_number, format_reference

MATH_COMMANDS: HandlerTable[MathHandler] = HandlerTable()

# For each command whose last argument is text: the signature of the other arguments, and the font.
_TEXT_COMMANDS = {
    **dict.fromkeys(("text", "mbox", "textrm", "textnormal", "textup", "textmd", "textsc"), ("", "text")),
    **dict.fromkeys(("emph", "textit", "textsl"), ("", "textit")),
    **{name: ("", name) for name in ("textbf", "textsf", "texttt")},
    **dict.fromkeys(("makebox", "framebox"), ("oo", "text")),
    **dict.fromkeys(("scalebox", "rotatebox"), ("omo", "text")),
    "raisebox": ("moo", "text"),
    "resizebox": ("smm", "text"),
    "parbox": ("ooom", "text"),
}
_FONTS_BY_ELEMENT = {"em": "textit", "strong": "textbf", "code": "texttt"}
_TEXT_SYNTAX = re.compile(r"[\\#$%&_{}]")
_ROW_SPACING = re.compile(r"\*?(?:\[[^\]\n]{0,40}\])?")
_PLAIN_TAG = re.compile(r"\s*\(([^()$\\\n]*)\)")
_BOX_SIZE = re.compile(r"\s*(?:to|spread)")


def convert_text_to_tex(scanner: FormulaScanner, text_events: Sequence[events.Event], font: str = "text") -> str:
    """Return `text_events` as one math atom, with its text in `font` and its formulas outside the text."""
    parts: list[str] = []
    fonts, text = [font], ""
    for event in (*text_events, events.END):
        if isinstance(event, events.AssignedNumber):
            text += format_number(event, event.counter)
            continue
        if isinstance(event, str | events.Separator | events.Break):
            text += event if isinstance(event, str) else " "
            continue
        if text:
            escaped = _TEXT_SYNTAX.sub(lambda match: "∖" if match[0] == "\\" else f"\\{match[0]}", text)
            parts.append(f"\\{fonts[-1]}{{{escaped}}}")
            text = ""
        match event:
            case events.Start():
                fonts.append(_FONTS_BY_ELEMENT.get(event.kind, fonts[-1]))
            case events.End() if len(fonts) > 1:
                fonts.pop()
            case events.Formula():
                parts.append(f"{{{event.tex}}}")
            case events.Reference():
                parts.append(format_reference(event.label, event.style, in_math=True))
            case events.Code():
                parts.append(convert_text_to_tex(scanner, [event.text], "texttt"))
            case events.Citation():
                parts.append(convert_text_to_tex(scanner, [f"[{', '.join(event.keys)}]"]))
            case events.Omission():
                scanner.omission = event.description
            case events.Unconverted():
                scanner.problems.append(event.problem)
                parts.append(convert_text_to_tex(scanner, [event.source], "texttt"))
    return parts[0] if len(parts) == 1 else f"{{{''.join(parts)}}}"


@MATH_COMMANDS.register(" ".join(_TEXT_COMMANDS))
def _convert_text_argument(scanner: FormulaScanner, name: str) -> None:
    signature, font = _TEXT_COMMANDS[name]
    Macro("", parse_signature(signature)).read_arguments(scanner.input)
    text_events = scanner.interpreter.capture_events(scanner.input.read_argument())
    scanner.append_tex(convert_text_to_tex(scanner, text_events, font))


@MATH_COMMANDS.register("hbox vbox vtop")
def _convert_primitive_box(scanner: FormulaScanner, _: str) -> None:
    if scanner.input.consume_pattern(_BOX_SIZE):
        skip_dimension(scanner.interpreter)
    _convert_text_argument(scanner, "text")


@MATH_COMMANDS.register("intertext shortintertext")
def _convert_intertext(scanner: FormulaScanner, _: str) -> None:
    _convert_text_argument(scanner, "text")
    scanner.append_tex("\\\\ ")


@MATH_COMMANDS.register("fbox")
def _convert_frame(scanner: FormulaScanner, _: str) -> None:
    scanner.append_tex("\\boxed{")
    _convert_text_argument(scanner, "text")
    scanner.append_tex("}")


@MATH_COMMANDS.register(" ".join(REFERENCE_COMMANDS) + " cite")
def _convert_reference(scanner: FormulaScanner, name: str) -> None:
    scanner.input.consume_token("*")
    note = scanner.input.read_optional_argument()
    source = f"\\{name}{'' if note is None else f'[{note}]'}{{{scanner.input.read_argument()}}}"
    scanner.append_tex(convert_text_to_tex(scanner, scanner.interpreter.capture_events(source)))


@MATH_COMMANDS.register("char symbol")
def _convert_character(scanner: FormulaScanner, name: str) -> None:
    text_events = scanner.interpreter.events
    start = len(text_events)
    scanner.interpreter.run_handler(name)
    scanner.append_tex(convert_text_to_tex(scanner, text_events[start:]))
    del text_events[start:]


@MATH_COMMANDS.register(PRINT_COMMANDS)
def _convert_number(scanner: FormulaScanner, command: str) -> None:
    text = read_printed_number(scanner.interpreter, command)
    if isinstance(text, events.AssignedNumber):
        scanner.append_tex(f"{{{format_number(text, text.counter)}}}")
    else:
        scanner.input.push_text(text)


@MATH_COMMANDS.register("footnote")
def _omit_footnote(scanner: FormulaScanner, _: str) -> None:
    scanner.input.read_optional_argument()
    scanner.input.read_argument()
    scanner.add_problem("a footnote inside a formula is not shown")


@MATH_COMMANDS.register("ensuremath")
def _unwrap_argument(scanner: FormulaScanner, _: str) -> None:
    scanner.input.push_text(scanner.input.read_argument())


@MATH_COMMANDS.register("mathchoice")
def _select_style(scanner: FormulaScanner, _: str) -> None:
    display_variant, text_variant, _, _ = (scanner.input.read_argument() for _ in range(4))
    variant = display_variant if scanner.is_display and not scanner.brace_depth else text_variant
    scanner.input.push_text(f"{{{variant}}}" if "style" in variant else variant)


@MATH_COMMANDS.register("bgroup egroup")
def _convert_implicit_brace(scanner: FormulaScanner, name: str) -> None:
    scanner.input.push_text("{" if name == "bgroup" else "}")


@MATH_COMMANDS.register("<literal>")
def _append_literal_character(scanner: FormulaScanner, _: str) -> None:
    scanner.append_tex(scanner.input.read_token())


@MATH_COMMANDS.register("begingroup endgroup")
def _delimit_scope(scanner: FormulaScanner, name: str) -> None:
    scanner.delimit_scope(is_start=name == "begingroup")


@MATH_COMMANDS.register("xspace")
def _ignore_command(scanner: FormulaScanner, _: str) -> None:
    pass


@MATH_COMMANDS.register("vskip penalty postdisplaypenalty predisplaypenalty arraycolsep raise lower")
def _ignore_dimension(scanner: FormulaScanner, _: str) -> None:
    skip_dimension(scanner.interpreter)


@MATH_COMMANDS.register("label")
def _add_label(scanner: FormulaScanner, _: str) -> None:
    scanner.input.read_optional_argument()
    scanner.rows[-1].labels.append(scanner.interpreter.read_name())


@MATH_COMMANDS.register("nonumber notag")
def _suppress_number(scanner: FormulaScanner, _: str) -> None:
    scanner.rows[-1].is_number_suppressed = True


@MATH_COMMANDS.register("tag")
def _set_tag(scanner: FormulaScanner, _: str) -> None:
    row = scanner.rows[-1]
    row.is_tag_starred, row.tag = scanner.input.consume_token("*"), scanner.input.read_argument()


@MATH_COMMANDS.register("eqno leqno")
def _set_plain_tag(scanner: FormulaScanner, _: str) -> None:
    if tag := scanner.input.consume_pattern(_PLAIN_TAG):
        scanner.rows[-1].tag = tag[1]
    else:
        scanner.append_tex("\\qquad ")


@MATH_COMMANDS.register("multicolumn")
def _span_columns(scanner: FormulaScanner, name: str) -> None:
    scanner.interpreter.run_handler(name)


@MATH_COMMANDS.register("\\")
def _break_row(scanner: FormulaScanner, _: str) -> None:
    scanner.input.consume_pattern(_ROW_SPACING)
    if scanner.on_row_end and not scanner.brace_depth and not scanner.open_environments:
        scanner.on_row_end(scanner.rows[-1])
        scanner.start_row()
    else:
        # The braces prevent a bracket at the start of the next row from being read as an optional argument.
        scanner.append_tex("\\\\{}" if scanner.input.peek_token() in ("[", "*") else "\\\\ ")


@MATH_COMMANDS.register(" ".join(("xymatrix xygraph tikz includegraphics xy", *PROOF_TREE_COMMANDS)))
def _omit_picture(scanner: FormulaScanner, name: str) -> None:
    scanner.omission = "figure" if name == "includegraphics" else "diagram"
    if name == "xy":
        scanner.input.read_until(format_command("endxy"))
    elif name in PROOF_TREE_COMMANDS:
        skip_proof_tree(scanner.interpreter)
    elif name == "xymatrix":
        scanner.input.read_until("{")
        scanner.input.read_argument()


@MATH_COMMANDS.register("begin")
def _begin_environment(scanner: FormulaScanner, _: str) -> None:
    interpreter = scanner.interpreter
    name = interpreter.read_name()
    if name in PICTURE_ENVIRONMENTS:
        scanner.omission = "diagram"
        skip_environment(interpreter, name)
        return
    scanner.open_environments.append(name)
    if isinstance(macro := interpreter.get_meaning(encode_name(name)), Macro):
        interpreter.expand_macro(encode_name(name), macro)
    else:
        scanner.append_tex(f"\\begin{{{name}}}")
        if name in ("array", "subarray", "tabular"):
            scanner.copy_literal_argument()


@MATH_COMMANDS.register("end")
def _end_environment(scanner: FormulaScanner, _: str) -> None:
    interpreter = scanner.interpreter
    name = interpreter.read_name()
    end_key = encode_name(f"end{name}")
    meaning = interpreter.get_meaning(end_key)
    if name in scanner.open_environments[-1:]:
        scanner.open_environments.pop()
        if isinstance(meaning, Macro):
            interpreter.expand_macro(end_key, meaning)
        else:
            scanner.append_tex(f"\\end{{{name}}}")
    elif isinstance(meaning, Macro) or meaning in scanner.closers:
        scanner.input.push_text(format_environment_end(name))
    else:
        # The scanner reports the missing closer when it reads the paragraph break.
        scanner.brace_depth = 0
        scanner.input.push_text("\n\n")


@MATH_COMMANDS.register(START_BODY)
def _ignore_statement_start(scanner: FormulaScanner, _: str) -> None:
    Macro("", parse_signature("mmm")).read_arguments(scanner.input)


@MATH_COMMANDS.register(CLOSE_ENVIRONMENT)
def _reject_unclosed_formula(scanner: FormulaScanner, _: str) -> None:
    raise InterpreterError(f"the formula is not closed before the end of {decode_text(scanner.input.read_argument())}")
