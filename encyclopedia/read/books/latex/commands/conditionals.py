"""Expandable commands: conditionals, lookahead and the construction of command names."""

import re

from encyclopedia.read.books.latex.command_table import CommandTable, create_macros
from encyclopedia.read.books.latex.expander import Meaning
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.macros import NO_VALUE, TRUE_TOKEN, Macro
from encyclopedia.read.books.latex.numbers import evaluate_integer, get_register_counter, read_integer
from encyclopedia.read.books.latex.tokens import (
    COMMAND,
    COMMENT,
    UNKNOWN_VALUE,
    InterpreterError,
    decode_text,
    encode_name,
    format_command,
    parse_command,
    split_tokens,
)

COMMANDS = CommandTable()

_TRUE_CONDITIONALS = "iftrue ifpdf ifpdftex ifPDFTeX ifhmode"
_FALSE_CONDITIONALS = "iffalse ifxetex ifluatex ifXeTeX ifLuaTeX ifvmode ifinner ifdim ifvoid ifhbox ifvbox ifeof ifcat"
_SKIPPED_TOKEN = re.compile(f"{COMMAND}|{COMMENT}")
_COMPARISON = re.compile(r"([^<=>]*)([<=>])(.*)", re.S)
_TEST_CALL = re.compile(r"\s*\\(equal|boolean|isundefined|isempty|isodd|not|NOT)(?![a-zA-Z])(.*)", re.S)

for _names, _signature, _body in (
    ("@firstofone", "m", "#1"),
    ("@firstoftwo", "mm", "#1"),
    ("@secondoftwo", "mm", "#2"),
    ("@gobble", "m", ""),
    ("@gobbletwo", "mm", ""),
    ("@empty empty", "", ""),
    ("space", "", " "),
    ("@nameuse csuse", "m", r"\csname#1\endcsname"),
    ("@ifstar", "m", r"\@ifnextchar*{\@firstoftwo{#1}}"),
    ("@testopt", "mm", r"\@ifnextchar[{#1}{#1[{#2}]}"),
    ("IfBooleanT", "mm", r"\IfBooleanTF{#1}{#2}{}"),
    ("IfBooleanF", "m", r"\IfBooleanTF{#1}{}"),
    ("IfNoValueT IfValueF", "mm", r"\IfNoValueTF{#1}{#2}{}"),
    ("IfNoValueF IfValueT", "m", r"\IfNoValueTF{#1}{}"),
    ("IfValueTF", "mmm", r"\IfNoValueTF{#1}{#3}{#2}"),
    ("notblank", "mmm", r"\ifblank{#1}{#3}{#2}"),
    ("ifundef", "mmm", r"\ifdef{#1}{#3}{#2}"),
    ("@ifundefined ifcsundef", "mmm", r"\ifcsdef{#1}{#3}{#2}"),
    ("newboolean newbool newtoggle", "m", r"\expandafter\newif\csname if#1\endcsname"),
    ("provideboolean providebool providetoggle", "m", r"\ifcsdef{#1true}{}{\newbool{#1}}"),
    ("notbool nottoggle", "mmm", r"\ifbool{#1}{#3}{#2}"),
    ("ifnumgreater", "mm", r"\ifthenelse{#1>#2}"),
    ("ifnumless", "mm", r"\ifthenelse{#1<#2}"),
    # The installed version of a package or of LaTeX is assumed to be recent.
    ("@ifpackagelater IfPackageAtLeastTF", "mm", r"\@ifpackageloaded{#1}"),
    ("@ifclasslater IfClassAtLeastTF", "mm", r"\@ifclassloaded{#1}"),
    ("IfFormatAtLeastTF", "mmm", "#2"),
    ("setboolean setbool settoggle", "mm", r"\csname#1#2\endcsname"),
    ("booltrue toggletrue", "m", r"\csname#1true\endcsname"),
    ("boolfalse togglefalse", "m", r"\csname#1false\endcsname"),
    ("ifbool iftoggle", "m", r"\ifthenelse{\boolean{#1}}"),
    ("ifnumcomp", "mmm", r"\ifthenelse{#1#2#3}"),
    ("ifnumequal", "mm", r"\ifthenelse{#1=#2}"),
):
    COMMANDS.macros |= create_macros(_names, _signature, _body, is_robust=False)


def _is_conditional(interpreter: Interpreter, meaning: Meaning) -> bool:
    if not isinstance(meaning, str) or not meaning.startswith("if"):
        return False
    entry = interpreter.table.expandable.get(meaning)
    return entry[0] is _evaluate_primitive if entry else interpreter.is_unknown_conditional(meaning)


def _skip_branch(interpreter: Interpreter, terminators: tuple[str, ...]) -> str:
    """Skip to the first of `terminators` outside nested conditionals and return it, or "" at the end of the input."""
    depth = 0
    while frame := interpreter.input.get_frame():
        match = _SKIPPED_TOKEN.search(frame.text, frame.offset)
        frame.offset = match.end() if match else len(frame.text)
        meaning = interpreter.get_meaning(match[1] or "") if match else ""
        if depth == 0 and meaning in terminators:
            return str(meaning)
        if meaning in ("newif", "def", "newcommand"):
            interpreter.input.read_token()
        depth += _is_conditional(interpreter, meaning) - (meaning == "fi")
    return ""


def _skip_false_branch(interpreter: Interpreter, terminators: tuple[str, ...]) -> str:
    terminator = _skip_branch(interpreter, terminators)
    if not terminator and interpreter.input.frames[0].path and not interpreter.document.package_depth:
        interpreter.report_unread_text("this conditional has no \\fi, so the rest of the file is not read")
    return terminator


def is_defined(interpreter: Interpreter, key: str) -> bool:
    """Return whether the command with the encoded name `key` is known to be defined."""
    meaning = interpreter.get_meaning(key)
    if not isinstance(meaning, str):
        return True
    if counter := "chapter" if meaning == "chapter" else get_register_counter(meaning):
        return counter in interpreter.counters
    return meaning != "relax" and (interpreter.table.has_command(meaning) or meaning in interpreter.environments)


def _have_same_meaning(interpreter: Interpreter, first_token: str, second_token: str) -> bool:
    keys = parse_command(first_token), parse_command(second_token)
    if not all(keys):
        return first_token == second_token
    meanings = [interpreter.get_meaning(key) for key in keys]
    first, second = (interpreter.table.macros.get(item, item) if isinstance(item, str) else item for item in meanings)
    if isinstance(first, Macro) and isinstance(second, Macro):
        return first.parameters == second.parameters and split_tokens(first.body) == split_tokens(second.body)
    # An unknown command may be one of LaTeX's, so it counts as undefined only in the idioms that test for that.
    is_existence_test = any("undefined" in key.lower() or key == interpreter.constructed_key for key in keys)
    return first == second or (is_existence_test and not any(is_defined(interpreter, key) for key in keys))


def _read_expanded_token(interpreter: Interpreter) -> str:
    while (key := parse_command(token := interpreter.input.read_token())) and interpreter.expand_command(key):
        pass
    return token


def _compare_integers(left: int | None, relation: str, right: int | None) -> bool | None:
    if left is None or right is None:
        return None
    return left < right if relation == "<" else left > right if relation == ">" else left == right


def _mark_unknown_result(interpreter: Interpreter) -> None:
    """Make a number unknown if its format has a condition that cannot be evaluated."""
    if not interpreter.document.is_recording:
        interpreter.input.push_text(UNKNOWN_VALUE)


@COMMANDS.expandable.register(
    f"if ifx ifnum ifodd ifcase ifdefined ifcsname ifmmode {_TRUE_CONDITIONALS} {_FALSE_CONDITIONALS}"
)
def _evaluate_primitive(interpreter: Interpreter, name: str) -> None:
    if name == "ifcase":
        _select_case(interpreter)
        return
    result = _test_primitive(interpreter, name)
    if not result:
        _skip_false_branch(interpreter, ("else", "fi"))
    if result is None:
        _mark_unknown_result(interpreter)


def _test_primitive(interpreter: Interpreter, name: str) -> bool | None:
    source = interpreter.input
    match name:
        case "if":
            first, second = _read_expanded_token(interpreter), _read_expanded_token(interpreter)
            return first == second or bool(parse_command(first) and parse_command(second))
        case "ifx":
            return _have_same_meaning(interpreter, source.read_token(), source.read_token())
        case "ifnum":
            left = read_integer(interpreter)
            relation = source.read_token() if source.peek_token() in ("<", "=", ">") else ""
            return _compare_integers(left, relation, read_integer(interpreter)) if relation else None
        case "ifodd":
            return None if (value := read_integer(interpreter)) is None else value % 2 == 1
        case "ifdefined":
            return is_defined(interpreter, parse_command(source.read_token()))
        case "ifcsname":
            return is_defined(interpreter, _read_constructed_key(interpreter))
        case "ifmmode":
            return interpreter.is_math
    return name in _TRUE_CONDITIONALS.split()


def _select_case(interpreter: Interpreter) -> None:
    index = read_integer(interpreter)
    remaining_count = -1 if index is None else index
    while remaining_count and _skip_false_branch(interpreter, ("or", "else", "fi")) == "or":
        remaining_count -= 1
    if index is None:
        _mark_unknown_result(interpreter)


@COMMANDS.expandable.register("unless")
def _evaluate_negation(interpreter: Interpreter, _: str) -> None:
    meaning = interpreter.get_meaning(parse_command(interpreter.input.read_token()))
    if isinstance(meaning, str) and _test_primitive(interpreter, meaning):
        _skip_false_branch(interpreter, ("else", "fi"))


@COMMANDS.expandable.register("<if>")
def _evaluate_unknown_conditional(interpreter: Interpreter, _: str) -> None:
    if not _skip_branch(interpreter, ("else", "fi")):
        raise InterpreterError("it is an unknown conditional that has no \\fi")
    _mark_unknown_result(interpreter)


@COMMANDS.expandable.register("else or")
def _skip_remaining_branches(interpreter: Interpreter, _: str) -> None:
    if not _skip_branch(interpreter, ("fi",)):
        raise InterpreterError("the conditional has no \\fi")


@COMMANDS.expandable.register("fi")
def _end_conditional(interpreter: Interpreter, _: str) -> None:
    pass


def select_argument(interpreter: Interpreter, condition: bool | None) -> None:
    """Replace the next two arguments by the first if `condition` is true, and else by the second."""
    first, second = interpreter.input.read_argument(), interpreter.input.read_argument()
    interpreter.input.push_text(first if condition else second)
    if condition is None:
        _mark_unknown_result(interpreter)


@COMMANDS.expandable.register("@ifnextchar kernel@ifnextchar new@ifnextchar")
def _test_next_token(interpreter: Interpreter, _: str) -> None:
    source = interpreter.input
    expected_token, first, second = source.read_argument(), source.read_argument(), source.read_argument()
    source.skip_spaces()
    expected_token = "{" if parse_command(expected_token) == "bgroup" else expected_token
    source.push_text(first if _have_same_meaning(interpreter, expected_token, source.peek_token()) else second)


@COMMANDS.expandable.register("IfNoValueTF IfBlankTF ifblank ifstrempty @ifmtarg ifdef ifcsdef ifdefempty ifdefvoid")
def _test_argument(interpreter: Interpreter, name: str) -> None:
    argument = interpreter.input.read_argument()
    if name == "IfNoValueTF":
        condition = argument == NO_VALUE
    elif name in ("ifdef", "ifcsdef"):
        key = parse_command(argument) if name == "ifdef" else encode_name(interpreter.expand_text(argument))
        condition = is_defined(interpreter, key)
    else:
        condition = not (interpreter.expand_text(argument) if name.startswith("ifdef") else argument).strip()
    select_argument(interpreter, condition)


@COMMANDS.expandable.register("IfBooleanTF")
def _test_boolean(interpreter: Interpreter, _: str) -> None:
    token = interpreter.input.read_argument()
    is_true = token == TRUE_TOKEN or interpreter.get_meaning(parse_command(token)) == "BooleanTrue"
    select_argument(interpreter, is_true)


@COMMANDS.expandable.register("ifstrequal IfStrEq IfEq")
def _test_equality(interpreter: Interpreter, _: str) -> None:
    select_argument(interpreter, interpreter.read_name() == interpreter.read_name())


@COMMANDS.expandable.register("ifthenelse")
def _test_expression(interpreter: Interpreter, _: str) -> None:
    source, test, is_negated = interpreter.input, interpreter.input.read_argument(), False
    while (call := _TEST_CALL.match(test)) and call[1] in ("not", "NOT"):
        test, is_negated = call[2].lstrip("\x04"), not is_negated
    condition = None
    if call:
        # The marker delimits whatever follows the arguments of the test.
        source.push_text(call[2] + format_command("endcsname"))
        if call[1] == "equal":
            condition = interpreter.read_name() == interpreter.read_name()
        elif call[1] == "boolean":
            condition = _test_primitive(
                interpreter, str(interpreter.get_meaning(encode_name(f"if{interpreter.read_name()}")))
            )
        elif call[1] == "isundefined":
            condition = not is_defined(interpreter, source.read_command_name())
        elif call[1] == "isempty":
            condition = not source.read_argument().strip()
        if source.read_until(format_command("endcsname")).strip():
            condition = None
    elif comparison := _COMPARISON.match(test):
        left, right = evaluate_integer(interpreter, comparison[1]), evaluate_integer(interpreter, comparison[3])
        condition = _compare_integers(left, comparison[2], right)
    select_argument(interpreter, condition if condition is None else condition != is_negated)


def _read_constructed_key(interpreter: Interpreter) -> str:
    name = ""
    while frame := interpreter.input.get_frame():
        match = _SKIPPED_TOKEN.search(frame.text, frame.offset)
        name += frame.text[frame.offset : match.start() if match else None]
        frame.offset = match.end() if match else len(frame.text)
        if match and match[1] == "endcsname":
            return encode_name(re.sub(r"[ \t\n]+", " ", decode_text(name)))
        if match and match[1] and not interpreter.expand_command(match[1]):
            name += match[1]
    raise InterpreterError("\\endcsname is missing")


@COMMANDS.expandable.register("csname")
def _construct_command(interpreter: Interpreter, _: str) -> None:
    interpreter.constructed_key = _read_constructed_key(interpreter)
    interpreter.input.push_text(format_command(interpreter.constructed_key))


@COMMANDS.expandable.register("expandafter")
def _expand_second_token(interpreter: Interpreter, _: str) -> None:
    source = interpreter.input
    first_token, second_token = source.read_token(), source.read_token()
    key = parse_command(second_token)
    is_expanded = bool(key) and interpreter.expand_command(key)
    source.push_text(first_token if is_expanded else first_token + second_token)


@COMMANDS.expandable.register("string detokenize")
def _convert_to_characters(interpreter: Interpreter, name: str) -> None:
    source = interpreter.input
    text = decode_text(source.read_token() if name == "string" else source.read_argument())
    source.push_text(text.replace("\\", "∖").replace("{", "\\{").replace("}", "\\}"))
