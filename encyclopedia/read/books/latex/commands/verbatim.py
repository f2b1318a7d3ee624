"""Text that is not interpreted: code listings, comment environments and pictures."""

import re
from textwrap import dedent

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.commands.counters import create_target
from encyclopedia.read.books.latex.commands.definitions import (
    HIDDEN_ENVIRONMENT,
    PROOF_TREE_COMMANDS,
    read_latex_parameters,
)
from encyclopedia.read.books.latex.document import Environment
from encyclopedia.read.books.latex.events import Code, Omission
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.macros import Macro, parse_signature
from encyclopedia.read.books.latex.tokens import (
    COMMENT,
    decode_text,
    encode_name,
    format_command,
    parse_key_values,
)

COMMANDS = CommandTable()

PICTURE_ENVIRONMENTS = (
    "tikzpicture", "tikzcd", "picture", "pgfpicture", "pspicture", "pspicture*", "xy", "CD", "circuitikz", "forest",
    "asy", "mplibcode", "quantikz", "overpic", "diagram", "ytableau", "prooftree",
)  # fmt: skip
_DELIMITED_CODE = re.compile(r"\*?(?:\{((?:[^{}\n]|\{[^{}\n]*\})*)\}|([^\s\x04{])([^\n]*?)\2)")
_ADJACENT_OPTIONS = re.compile(r"[ \t]*\[((?:[^\]{}]|\{(?:[^{}]|\{[^{}]*\})*\})*+)\]")
_LANGUAGE = re.compile(r"[\w+#-]+")


def skip_environment(interpreter: Interpreter, name: str) -> None:
    """Consume the body of the picture environment `name`, and its end."""
    pattern, depth = re.compile(rf"\\(begin|end)\s*\{{{re.escape(name)}\}}|\\.|{COMMENT}"), 1
    while depth and (frame := interpreter.input.get_frame()):
        match = pattern.search(frame.text, frame.offset)
        frame.offset = match.end() if match else len(frame.text)
        depth += {"begin": 1, "end": -1}.get(match[1] if match else "", 0)


def _read_raw_body(interpreter: Interpreter, *, has_comments: bool = False) -> str:
    r"""Consume and return the text before the `\end` of the current environment, or of one that opened it."""
    source, groups = interpreter.input, interpreter.groups
    names = [group.environment for group in groups if group.call == source.get_call()]
    alternatives = "|".join(map(re.escape, names or [groups[-1].environment]))
    nested_syntax = rf"|(?P<begin>\\begin\s*\{{(?:{alternatives})\}})|\\[\\%]|{COMMENT}" if has_comments else ""
    pattern, depth = re.compile(rf"(?P<end>\\end\s*\{{(?:{alternatives})\}}){nested_syntax}"), 0
    while frame := source.get_frame():
        for match in pattern.finditer(frame.text, frame.offset):
            depth += (match.lastgroup == "begin") - (match.lastgroup == "end")
            if depth < 0:
                body, frame.offset = frame.text[frame.offset : match.start()], match.start()
                return decode_text(body)
        frame.offset = len(frame.text)
    interpreter.report_unread_text(
        f'the environment "{groups[-1].environment}" is not closed, so the rest of the file is not read'
    )
    interpreter.close_groups(len(groups) - 1)
    return ""


@COMMANDS.environments.register(
    f"{HIDDEN_ENVIRONMENT} comment filecontents filecontents* CCSXML asydef luacode luacode*"
)
def _skip_comment(interpreter: Interpreter, _: str) -> None:
    _read_raw_body(interpreter)


@COMMANDS.environments.register(" ".join(PICTURE_ENVIRONMENTS))
def _omit_picture_environment(interpreter: Interpreter, name: str) -> None:
    if interpreter.command_key == "xy":
        interpreter.input.read_until(format_command("endxy"))
    else:
        _read_raw_body(interpreter, has_comments=True)
    interpreter.events.append(Omission("diagram"))


def skip_proof_tree(interpreter: Interpreter) -> None:
    """Consume the rest of a proof tree that one of `PROOF_TREE_COMMANDS` has started."""
    interpreter.input.read_until(format_command("DisplayProof"))


@COMMANDS.text.register(" ".join(PROOF_TREE_COMMANDS))
def _omit_proof_tree(interpreter: Interpreter, _: str) -> None:
    skip_proof_tree(interpreter)
    interpreter.events.append(Omission("diagram"))


@COMMANDS.text.register("verbatim@ verbatim@start")
def _skip_custom_verbatim_body(interpreter: Interpreter, _: str) -> None:
    """Skip the body of an environment that is built on the verbatim package, which may discard it or save it."""
    if interpreter.groups[-1].is_boundary:
        return
    _read_raw_body(interpreter)
    line_handler = interpreter.get_meaning(encode_name("verbatim@processline"))
    if line_handler not in ("relax", Macro("")):
        interpreter.events.append(Omission("text"))


@COMMANDS.text.register("includegraphics includesvg includepdf epsfig epsfbox")
def _omit_image(interpreter: Interpreter, _: str) -> None:
    Macro("", parse_signature("soom")).read_arguments(interpreter.input)
    interpreter.events.append(Omission("figure"))


@COMMANDS.text.register("tikz xymatrix")
def _omit_inline_picture(interpreter: Interpreter, name: str) -> None:
    source = interpreter.input
    source.read_optional_argument()
    if name == "xymatrix":
        source.read_until("{")
    _ = source.read_argument() if source.peek_token() == "{" else source.read_until(";")
    interpreter.events.append(Omission("diagram"))


@COMMANDS.environments.register(
    "verbatim verbatim* Verbatim Verbatim* BVerbatim LVerbatim lstlisting minted alltt spverbatim boxedverbatim"
)
def _read_listing(interpreter: Interpreter, name: str) -> None:
    source = interpreter.input
    match = (
        source.consume_multiline_pattern(_ADJACENT_OPTIONS, "[") if not name.startswith(("verbatim", "alltt")) else None
    )
    options = parse_key_values(match[1] if match else "")
    language = _LANGUAGE.fullmatch(interpreter.read_name() if name == "minted" else options.get("language", ""))
    if label := decode_text(options.get("label", "")):
        create_target(interpreter, "", "").names.append(label)
    code = dedent(_read_raw_body(interpreter).lstrip(" \t").removeprefix("\n")).rstrip()
    interpreter.events.append(Code(code, True, language[0].lower() if language else ""))


@COMMANDS.text.register("verb Verb lstinline mintinline path")
def _read_inline_code(interpreter: Interpreter, name: str) -> None:
    source = interpreter.input
    if name != "verb":
        source.consume_multiline_pattern(_ADJACENT_OPTIONS, "[")
    if name == "mintinline":
        source.read_argument()
    if match := source.consume_pattern(_DELIMITED_CODE):
        interpreter.events.append(Code(decode_text(match[1] or match[3] or "")))


@COMMANDS.text.register("lstinputlisting verbatiminput VerbatimInput inputminted")
def _omit_listing_file(interpreter: Interpreter, name: str) -> None:
    Macro("", parse_signature("omm" if name == "inputminted" else "om")).read_arguments(interpreter.input)
    interpreter.events.append(Omission("listing", True))


def _declare_environment(interpreter: Interpreter, name: str, builtin_key: str) -> None:
    for key in (encode_name(name), encode_name(f"end{name}")):
        interpreter.set_meaning(key, key, is_global=True)
    interpreter.environments[encode_name(name)] = Environment(name, builtin_key)


@COMMANDS.text.register("excludecomment excludeversion includecomment includeversion specialcomment")
def _declare_comment_environment(interpreter: Interpreter, command: str) -> None:
    _declare_environment(interpreter, interpreter.read_name(), "comment" if command.startswith("exclude") else "")


@COMMANDS.text.register("lstnewenvironment DefineVerbatimEnvironment newtcblisting newminted")
def _declare_listing_environment(interpreter: Interpreter, command: str) -> None:
    source = interpreter.input
    custom_name = source.read_optional_argument()
    name = interpreter.read_name()
    if command == "newminted":
        name = custom_name or f"{name}code"
    read_latex_parameters(interpreter)
    Macro("", parse_signature("m" if command.startswith("new") else "mm")).read_arguments(source)
    _declare_environment(interpreter, name, "verbatim")
