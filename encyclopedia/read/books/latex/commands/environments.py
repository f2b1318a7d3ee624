r"""`\begin` and `\end`, the `document` environment, and commands and environments that are not known."""

import re

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.commands.counters import assign_register
from encyclopedia.read.books.latex.commands.files import invalidate_counters
from encyclopedia.read.books.latex.commands.packages import run_builtin_source
from encyclopedia.read.books.latex.commands.statements import (
    begin_theorem,
    begin_undeclared_statement,
    begin_user_environment,
)
from encyclopedia.read.books.latex.document import Environment
from encyclopedia.read.books.latex.events import Start
from encyclopedia.read.books.latex.expander import Group
from encyclopedia.read.books.latex.interpreter import UNKNOWN_COMMAND, Interpreter
from encyclopedia.read.books.latex.macros import Macro, parse_signature
from encyclopedia.read.books.latex.numbers import get_register_counter, skip_dimension
from encyclopedia.read.books.latex.tokens import decode_text, encode_name, format_command

COMMANDS = CommandTable()

# An internal command that closes an environment's group, after the environment's end code.
CLOSE_ENVIRONMENT = "<close>"

# The signature of each environment that affects only the layout of its content.
_LAYOUT_ENVIRONMENTS = {
    **dict.fromkeys(("center", "flushleft", "flushright", "abstract", "titlepage", "titlingpage", "sloppypar"), ""),
    **dict.fromkeys(("samepage", "landscape", "fullwidth", "framed", "shaded", "leftbar", "singlespace"), ""),
    **dict.fromkeys(("tcolorbox", "mdframed", "refsection", "threeparttable", "bibdiv", "biblist"), "o"),
    **dict.fromkeys(("multicols", "multicols*", "spacing", "adjustbox", "otherlanguage", "otherlanguage*"), "m"),
    **dict.fromkeys(("minipage", "varwidth", "boxedminipage"), "ooom"),
    **dict.fromkeys(("adjustwidth", "adjustwidth*", "addmargin", "CJK", "CJK*"), "mm"),
}
_ASSIGNMENT = re.compile(r"= ?-?[\d.]+ ?(?:pt|em|ex|mm|cm|in)\b")
_INCLUDE_COMMAND = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)(?![a-zA-Z])")
_ADJACENT_OPTIONS = re.compile(r"\[[^\]]{0,1000}\]")


def format_environment_end(name: str) -> str:
    """Return the input that runs the end code of the environment `name`, and closes its group."""
    return f"{format_command(encode_name(f'end{name}'))}{format_command(encode_name(CLOSE_ENVIRONMENT))}{{{name}}}"


@COMMANDS.text.register("begin")
def _begin_environment(interpreter: Interpreter, _: str) -> None:
    name = interpreter.read_name()
    if name == "document":
        _begin_document(interpreter)
        return
    key = encode_name(name)
    meaning = interpreter.get_meaning(key)
    interpreter.open_group(Group(name or " ", call=interpreter.input.get_call()))
    if isinstance(meaning, Macro):
        begin_user_environment(interpreter, name, meaning)
    elif environment := interpreter.environments.get(meaning):
        _run_begin_handler(interpreter, environment)
    elif interpreter.table.has_command(meaning):
        interpreter.execute_builtin(meaning)
    elif not begin_undeclared_statement(interpreter, name):
        interpreter.input.consume_multiline_pattern(_ADJACENT_OPTIONS, "[")
        interpreter.add_unconverted("", f'the environment "{name}" is not known, so its content is shown as plain text')


def _run_begin_handler(interpreter: Interpreter, environment: Environment) -> None:
    if environment.theorem:
        begin_theorem(interpreter, environment.name, environment.theorem)
    elif environment.builtin_key:
        interpreter.table.environments[environment.builtin_key][0](interpreter, environment.name)


@COMMANDS.text.register("end")
def _end_environment(interpreter: Interpreter, _: str) -> None:
    name = interpreter.read_name()
    if name == "document":
        interpreter.document.is_finished = not interpreter.document.subdocument_depth
        del interpreter.input.frames[1:]
        interpreter.input.file.offset = len(interpreter.input.file.text)
    elif isinstance(interpreter.get_meaning(encode_name(f"end{name}")), Macro):
        interpreter.input.push_text(format_environment_end(name))
    elif index := interpreter.find_environment(name):
        interpreter.close_groups(index)


@COMMANDS.text.register(CLOSE_ENVIRONMENT)
def _close_environment(interpreter: Interpreter, _: str) -> None:
    if index := interpreter.find_environment(interpreter.read_name()):
        interpreter.close_groups(index)


def _begin_document(interpreter: Interpreter) -> None:
    document = interpreter.document
    if len(document.divisions) > 1:
        return
    hooks, document.begin_document_hooks = document.begin_document_hooks, []
    for hook in hooks:
        run_builtin_source(interpreter, hook)
    document.is_in_preamble, document.target = False, None
    interpreter.events = interpreter.body_events = []
    division, location = document.divisions[0], interpreter.input.get_location()
    division.targets, division.markers, division.path, division.line = [], [], location.file, location.line
    interpreter.break_paragraph()


@COMMANDS.environments.register(" ".join(_LAYOUT_ENVIRONMENTS))
def _begin_layout_environment(interpreter: Interpreter, name: str) -> None:
    Macro("", parse_signature(_LAYOUT_ENVIRONMENTS[name])).read_arguments(interpreter.input)
    separate_paragraphs(interpreter)
    if name.startswith("multicols"):
        interpreter.input.push_text(interpreter.input.read_optional_argument() or "")


def separate_paragraphs(interpreter: Interpreter) -> None:
    """Break the paragraph here, and again when the current group closes."""
    interpreter.break_paragraph()
    interpreter.call_on_close(interpreter.break_paragraph)


@COMMANDS.environments.register("quote quotation verse displayquote quoting")
def _begin_quotation(interpreter: Interpreter, _: str) -> None:
    interpreter.start_element(Start("quote"))


@COMMANDS.text.register(UNKNOWN_COMMAND)
def _execute_unknown_command(interpreter: Interpreter, key: str) -> None:
    document, source = interpreter.document, interpreter.input
    if counter := get_register_counter(key):
        assign_register(interpreter, counter)
    elif environment := interpreter.environments.get(key):
        # The begin code of another environment calls this one, and that environment's group ends both.
        if interpreter.groups[-1].environment or key == "xy":
            _run_begin_handler(interpreter, environment)
    elif encode_name(decode_text(key).removeprefix("end")) in interpreter.environments:
        pass
    elif _ASSIGNMENT.match(source.file.text, source.file.offset) and source.peek_token() == "=":
        skip_dimension(interpreter)
    elif (document.is_in_preamble or document.package_depth) and not document.capture_depth:
        # The arguments may be code that would run later or never.
        while (token := source.peek_token()) in ("{", "[", "*"):
            _ = source.read_optional_argument() if token == "[" else source.read_argument()
    elif (branches := source.match_argument_pair()) and all(map(_INCLUDE_COMMAND.search, branches)):
        _skip_alternative_includes(interpreter, key)
    else:
        command = f"\\{decode_text(key)}"
        interpreter.add_unconverted(command, f"the command {command} is not known, so it is shown as its source")
        if source.peek_token(skips_spaces=False).isalpha():
            interpreter.events.append(" ")


def _skip_alternative_includes(interpreter: Interpreter, key: str) -> None:
    """Skip the first of the two arguments of the unknown command `key`, both of which include a file.

    The command is probably a conditional. Executing both branches would read a file twice at each level of nesting.
    """
    interpreter.input.read_argument()
    interpreter.report_unread_text(
        f"the command \\{decode_text(key)} is not known, so only the second of its two includes is read",
        "define the command in the book's preamble, for example with \\providecommand",
    )
    invalidate_counters(interpreter, "include")
