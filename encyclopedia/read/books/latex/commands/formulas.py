"""Inline formulas, and displays with their numbers."""

from collections.abc import Collection
from functools import partial

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.commands.counters import (
    create_target,
    format_counter_command,
    set_current_target,
    set_number_format,
    step_counter,
)
from encyclopedia.read.books.latex.commands.references import add_label
from encyclopedia.read.books.latex.events import Formula, Omission, Unconverted
from encyclopedia.read.books.latex.formula_scanner import FormulaScanner, Row
from encyclopedia.read.books.latex.input_stack import Frame
from encyclopedia.read.books.latex.interpreter import MATH_SHIFT, Interpreter
from encyclopedia.read.books.latex.markup import normalize_tex
from encyclopedia.read.books.latex.math_commands import MATH_COMMANDS, convert_text_to_tex
from encyclopedia.read.books.latex.tokens import encode_name
from encyclopedia.read.books.placeholders import format_number, format_omission, replace_placeholders

COMMANDS = CommandTable()

_SINGLE_NUMBER_ENVIRONMENTS = ("equation", "multline", "dmath")
_MULTIPLE_NUMBER_ENVIRONMENTS = ("align", "gather", "eqnarray", "flalign", "alignat", "xalignat", "IEEEeqnarray")
# The environment that renders the rows of each display that has several.
_OUTPUT_ENVIRONMENTS = {
    **dict.fromkeys(_MULTIPLE_NUMBER_ENVIRONMENTS, "align*"),
    **dict.fromkeys(("eqnarray", "IEEEeqnarray"), "eqnarray*"),
    **dict.fromkeys(("gather", "mathpar", "mathparpagebreakable"), "gather*"),
    "multline": "multline*",
}


def scan_isolated_formula(interpreter: Interpreter, tex: str) -> FormulaScanner:
    """Return the scanner that has read all of `tex` as an inline formula."""
    with interpreter.isolate_input(Frame(tex)):
        scanner = FormulaScanner(interpreter, MATH_COMMANDS, ())
        scanner.scan_formula()
    return scanner


def _append_formula(scanner: FormulaScanner, tex: str) -> None:
    events = scanner.interpreter.events
    events += (Unconverted("", problem) for problem in scanner.problems)
    if scanner.omission:
        events.append(Omission(scanner.omission, scanner.is_display))
    elif tex.strip():
        events.append(Formula(tex, scanner.is_display))


def _append_inline_formula(scanner: FormulaScanner) -> None:
    for label in scanner.rows[0].labels:
        add_label(scanner.interpreter, label)
    _append_formula(scanner, scanner.rows[0].get_tex())


def _read_inline_formula(interpreter: Interpreter, closer: str) -> None:
    scanner = FormulaScanner(interpreter, MATH_COMMANDS, (closer,))
    scanner.scan_formula()
    _append_inline_formula(scanner)


@COMMANDS.text.register(MATH_SHIFT)
def _read_dollar_formula(interpreter: Interpreter, _: str) -> None:
    if interpreter.document.is_in_preamble and not interpreter.document.capture_depth:
        return
    if interpreter.input.peek_token(skips_spaces=False) == "$":
        interpreter.input.read_token()
        _read_display(interpreter, "displaymath", ("$$",))
    else:
        _read_inline_formula(interpreter, "$")


@COMMANDS.text.register("(")
@COMMANDS.environments.register("math")
def _read_delimited_formula(interpreter: Interpreter, name: str) -> None:
    _read_inline_formula(interpreter, ")" if name == "(" else "endmath")


@COMMANDS.text.register("ensuremath")
def _read_formula_argument(interpreter: Interpreter, _: str) -> None:
    _append_inline_formula(scan_isolated_formula(interpreter, interpreter.input.read_argument()))


@COMMANDS.text.register("[")
def _read_bracket_display(interpreter: Interpreter, _: str) -> None:
    _read_display(interpreter, "displaymath", ("]",))


@COMMANDS.environments.register(
    " ".join(f"{name} {name}*" for name in _SINGLE_NUMBER_ENVIRONMENTS + _MULTIPLE_NUMBER_ENVIRONMENTS)
    + " displaymath mathpar mathparpagebreakable"
)
def _read_display_environment(interpreter: Interpreter, name: str) -> None:
    if name.startswith(("alignat", "xalignat", "IEEE")):
        interpreter.input.read_argument()
    _read_display(interpreter, name, (encode_name(f"end{name}"),))


def _number_row(interpreter: Interpreter, is_numbered: bool, row: Row) -> None:
    if row.tag is not None:
        row.number = interpreter.capture_number(row.tag)
        # A tag that prints a counter is an assigned number, which a review must not depend on.
        if "\\the" in row.tag or "\\arabic" in row.tag:
            row.tag = None
    elif is_numbered and not row.is_number_suppressed:
        number = step_counter(interpreter, "equation")
        row.number = "" if interpreter.document.hides_equation_numbers else number


def _format_row(scanner: FormulaScanner, row: Row) -> str:
    tex, command = row.get_tex(), "\\tag*" if row.is_tag_starred else "\\tag"
    if row.tag is not None:
        with scanner.interpreter.suppress_records():
            tag_events = scanner.interpreter.capture_events(row.tag)
        tag = convert_text_to_tex(scanner, tag_events)
        is_text = all(isinstance(event, str) for event in tag_events) and tag.startswith("\\text{")
        return f"{tex} {command}{tag.removeprefix('\\text') if is_text else f'{{${tag}$}}'}"
    return f"{tex} {command}{{{format_number(row.number)}}}" if row.number else tex


def _join_rows(environment: str, rows: list[str]) -> str:
    rows = [f"{{}}{row}" if index and row.lstrip()[:1] in ("[", "*") else row for index, row in enumerate(rows)]
    tex = " \\\\ ".join(rows if len(rows) == 1 or rows[-1].strip() else rows[:-1])
    return normalize_tex(f"\\begin{{{environment}}} {tex} \\end{{{environment}}}" if environment else tex)


def _read_display(interpreter: Interpreter, name: str, closers: Collection[str]) -> None:
    """Read the display environment `name`, and record a target for each row that has a number or a label."""
    document, base_name = interpreter.document, name.removesuffix("*")
    location = interpreter.input.get_location()
    number_row = partial(_number_row, interpreter, name in _SINGLE_NUMBER_ENVIRONMENTS + _MULTIPLE_NUMBER_ENVIRONMENTS)
    has_rows = base_name in _MULTIPLE_NUMBER_ENVIRONMENTS
    scanner = FormulaScanner(
        interpreter, MATH_COMMANDS, closers, is_display=True, on_row_end=number_row if has_rows else None
    )
    scanner.scan_formula()
    if not has_rows:
        number_row(scanner.rows[0])
    environment = _OUTPUT_ENVIRONMENTS.get(base_name, "")
    rows = [_format_row(scanner, row) for row in scanner.rows]
    tex = _join_rows(environment, rows)
    _append_formula(scanner, tex)
    if document.subequation_displays is not None:
        document.subequation_displays.append((environment, rows))
    labels: list[str] = []
    for row in scanner.rows:
        # As in LaTeX, a label in a row without a number names the next row that has one.
        labels += row.labels
        if row.number is not None or (labels and row is scanner.rows[-1]):
            target = create_target(interpreter, "equation", replace_placeholders(row.number or "", lambda *_: ""))
            target.names, labels = labels * document.is_recording, []
            target.line, target.problems = location.line, tuple(scanner.problems)
            target.end_line = max(location.line, interpreter.input.get_previous_line(interpreter.input.file.offset))
            target.markup = format_omission(scanner.omission) if scanner.omission else tex


@COMMANDS.environments.register("subequations")
def _begin_subequations(interpreter: Interpreter, _: str) -> None:
    document, counters = interpreter.document, interpreter.counters
    number = step_counter(interpreter, "equation")
    target = create_target(interpreter, "equation", "" if document.hides_equation_numbers else number)
    set_current_target(interpreter, target)
    parent_value = counters.get_value("equation")
    parent_number = interpreter.expand_text(format_counter_command("equation"))
    set_number_format(interpreter, "parentequation", parent_number, is_global=False)
    set_number_format(interpreter, "equation", r"\theparentequation\alph{equation}", is_global=False)
    counters.set_value("parentequation", parent_value)
    counters.set_value("equation", 0)
    displays: list[tuple[str, list[str]]] = []
    interpreter.set_in_group(document, "subequation_displays", displays)

    def close_subequations() -> None:
        counters.set_value("equation", parent_value)
        rows = [row for _, display_rows in displays for row in display_rows]
        environment = next((environment for environment, _ in displays if environment), "gather*")
        target.markup = _join_rows(environment, rows or [""])
        if (location := interpreter.input.get_location()).file == target.path:
            target.end_line = max(target.line, location.line)

    interpreter.call_on_close(close_subequations)
