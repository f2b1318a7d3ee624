"""Expand the project's macros and those that a formula defines, within fixed limits."""

import re
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from encyclopedia.model.project import Macros
from encyclopedia.tex.comments import remove_tex_comments
from encyclopedia.tex.errors import TexError, check_length
from encyclopedia.tex.lexer import COMMAND_PATTERN, TexLexer, concatenate_tex
lazy from encyclopedia.tex.colors import convert_to_css_color

MAX_EXPANSIONS = 2_000

_DEFINITION_COMMANDS = {
    "newcommand",
    "renewcommand",
    "providecommand",
    "DeclareRobustCommand",
    "DeclareMathOperator",
    "DeclarePairedDelimiter",
    "newenvironment",
    "renewenvironment",
    "definecolor",
    "def",
    "gdef",
    "edef",
    "xdef",
    "let",
}
_DEFINITION_PREFIXES = {"global", "long"}
_COLOR_COMMANDS = ("color", "textcolor", "colorbox")
_COMMANDS_WITH_NAME_ARGUMENT = {"begin", "end", *_COLOR_COMMANDS}
_NAME_ARGUMENT = re.compile(r"\s*\{\s*([a-zA-Z][\w-]*\*?)\s*\}")
# The output of `serialize_macro`. No valid body starts with this.
_SERIALIZED_HEADER = re.compile(r"#(macro|builtin|delimiters)([0-9])")
_PARAMETER_SUFFIX = re.compile("[#1-9]")
MACRO_DEFINITION_PATTERN = re.compile(rf"\\(?:{'|'.join(sorted(_DEFINITION_COMMANDS))})(?![a-zA-Z])")

# LaTeX and KaTeX commands that GitHub's MathJax lacks. A project macro of the same name overrides one.
_ALIASES = {
    "bm": r"\boldsymbol",
    "mathbbm": r"\mathbb",
    "mathds": r"\mathbb",
    "ensuremath": "{#1}",
    "nicefrac": "{}^{#1}/_{#2}",
    "sfrac": "{}^{#1}/_{#2}",
    "argmax": r"\operatorname*{arg\,max}",
    "argmin": r"\operatorname*{arg\,min}",
    "R": r"\mathbb{R}",
    "N": r"\mathbb{N}",
    "Z": r"\mathbb{Z}",
    "xspace": "",
    # Authors escape an asterisk so that Markdown does not parse it as emphasis.
    "*": "*",
}


class Macro(NamedTuple):
    r"""A macro's definition. If `default_argument` is not None, the first argument is optional.

    The body of a "builtin", which `\let` creates, is not expanded. A call of "delimiters" may have a star.
    """

    body: str
    arity: int = 0
    default_argument: str | None = None
    kind: Literal["macro", "builtin", "delimiters"] = "macro"


MacroDefinitions = dict[str, Macro]
"""Macros by name. An environment is `begin{NAME}` and `end{NAME}`. A colour is `color{NAME}` and its variants."""


def expand_macros(tex: str, macros: Macros, local_macros: MacroDefinitions | None = None) -> str:
    """Return `tex` with the project's `macros` and `local_macros` expanded. May raise `TexError`.

    Definitions in `tex` are removed from the result and added to `local_macros`.
    """
    if "\\" not in tex:
        return tex
    project_macros, prefilter = _compile_project_macros(macros)
    if not local_macros and not prefilter.search(tex):
        return tex
    local_macros = {} if local_macros is None else local_macros
    output: list[str] = []
    lexer = TexLexer(tex)
    start = output_length = expansion_count = 0
    while command := lexer.read_command():
        name = command.command_name
        if name in _COMMANDS_WITH_NAME_ARGUMENT and (argument := _NAME_ARGUMENT.match(lexer.tex, lexer.offset)):
            qualified_name = f"{name}{{{argument[1]}}}"
            if qualified_name in local_macros or qualified_name in project_macros:
                name, lexer.offset = qualified_name, argument.end()
        macro = local_macros.get(name) or project_macros.get(name)
        if not macro and name not in _DEFINITION_COMMANDS and name not in _DEFINITION_PREFIXES:
            continue
        output.append(lexer.tex[start : command.start])
        output_length += len(output[-1])
        if macro and macro.kind == "builtin":
            output.append(macro.body)
        elif macro:
            expansion_count += 1
            if expansion_count > MAX_EXPANSIONS:
                raise TexError(f"the macro \\{name} never finishes expanding", "text-limit")
            expansion = expand_call(macro, lexer)
            lexer = TexLexer(concatenate_tex([expansion, lexer.tex[lexer.offset :]]))
            check_length(output_length + len(lexer.tex))
        elif name in _DEFINITION_COMMANDS:
            read_definition(name, lexer, local_macros, macros)
        start = lexer.offset
    return concatenate_tex([*output, lexer.tex[start:]])


@lru_cache(maxsize=16)
def _compile_project_macros(macros: Macros) -> tuple[MacroDefinitions, re.Pattern[str]]:
    """Return the aliases and `macros` by name, and a pattern that matches any use or definition of a macro."""
    definitions = {}
    for name, source in (*_ALIASES.items(), *macros):
        # `macros` keeps its comments, because reviews hash the source of each definition.
        definitions[name.removeprefix("\\")] = parse_macro(remove_tex_comments(source))
    command_names = {name.partition("{")[0] or name for name in definitions}
    names = "|".join(map(re.escape, sorted(command_names | _DEFINITION_COMMANDS)))
    return definitions, re.compile(rf"\\(?:{names})(?!(?<=[a-zA-Z])[a-zA-Z])")


def serialize_macro(macro: Macro) -> str:
    """Return `macro` as a value of `Macros`: its body, after a header if the body does not determine the rest."""
    if parse_macro(macro.body) == macro:
        return macro.body
    default_argument = "" if macro.default_argument is None else f"[{macro.default_argument}]"
    return f"#{macro.kind}{macro.arity}{default_argument}{{{macro.body}}}"


def parse_macro(source: str) -> Macro:
    """Return the macro for `source`, which is a body or a result of `serialize_macro`."""
    lexer = TexLexer(source)
    if header := lexer.consume_match(_SERIALIZED_HEADER):
        kind: Any = header[1]
        default_argument = lexer.read_optional_argument()
        return Macro(source[lexer.offset + 1 : -1], int(header[2]), default_argument, kind)
    return Macro(source, max((number for _, number in _find_parameters(source)), default=0))


@lru_cache(maxsize=256)
def _find_parameters(body: str) -> tuple[tuple[int, int], ...]:
    """Return the offset and number of each of `#1` to `#9` in `body`. The number is 0 for the escape `##`."""
    lexer, parameters = TexLexer(body), []
    while token := lexer.read_token("#"):
        if token.text == "#" and (suffix := lexer.consume_match(_PARAMETER_SUFFIX)):
            parameters.append((token.start, 0 if suffix[0] == "#" else int(suffix[0])))
    return tuple(parameters)


def expand_call(macro: Macro, lexer: TexLexer) -> str:
    """Read the arguments of `macro` from `lexer`, and return its body with them substituted."""
    arguments = []
    if macro.kind == "delimiters":
        lexer.consume_pattern(r"\*")
    if macro.default_argument is not None:
        optional_argument = lexer.read_optional_argument()
        arguments.append(macro.default_argument if optional_argument is None else optional_argument)
    while len(arguments) < macro.arity:
        arguments.append(lexer.read_argument())
    fragments, start = [], 0
    for offset, number in _find_parameters(macro.body):
        if number <= len(arguments):
            fragments += [macro.body[start:offset], arguments[number - 1] if number else "#"]
            start = offset + len("#1")
    check_length(sum(map(len, fragments)))
    return concatenate_tex([*fragments, macro.body[start:]])


def read_definition(command_name: str, lexer: TexLexer, local_macros: MacroDefinitions, macros: Macros) -> None:
    """Read the definition that follows the command `command_name`, and add it to `local_macros`."""
    project_macros = _compile_project_macros(macros)[0]
    star = lexer.consume_pattern(r"\*")
    if command_name.endswith("environment"):
        if not (environment := lexer.consume_match(_NAME_ARGUMENT)):
            raise TexError(f"\\{command_name} needs the name of an environment")
        begin_macro, end_macro = _read_latex_macro(command_name, lexer), Macro(lexer.read_argument())
        local_macros |= {f"begin{{{environment[1]}}}": begin_macro, f"end{{{environment[1]}}}": end_macro}
        return
    if command_name == "definecolor":
        lexer.read_optional_argument()
        name, model, value = (lexer.read_argument().strip() for _ in range(3))
        if color := convert_to_css_color(model, value):
            for command in _COLOR_COMMANDS:
                local_macros[f"{command}{{{name}}}"] = Macro(f"\\{command}{{{color}}}", kind="builtin")
        return
    name_match = COMMAND_PATTERN.fullmatch(lexer.read_argument().strip())
    if not name_match or lexer.tex.startswith("@", lexer.offset):
        raise TexError(f"\\{command_name} needs the name of a command")
    if command_name == "DeclareMathOperator":
        macro = Macro(f"\\operatorname{star}{{{lexer.read_argument()}}}")
    elif command_name == "DeclarePairedDelimiter":
        macro = Macro(rf"\left{lexer.read_argument()} #2\right{lexer.read_argument()}", 2, "", "delimiters")
    elif command_name == "let":
        lexer.consume_pattern("=")
        target = lexer.read_argument()
        macro = local_macros.get(target[1:]) or project_macros.get(target[1:]) or Macro(target, kind="builtin")
    elif command_name.endswith("def"):
        arity = lexer.consume_pattern(r"(?:#[1-9])*").count("#")
        if lexer.consume_pattern(r"[^\s{\\]"):
            raise TexError(f"\\{command_name} with delimited parameters is not supported")
        macro = Macro(lexer.read_argument(), arity)
    else:
        macro = _read_latex_macro(command_name, lexer)
    name = name_match[1]
    if command_name != "providecommand" or not (name in local_macros or name in project_macros):
        local_macros[name] = macro


def _read_latex_macro(command_name: str, lexer: TexLexer) -> Macro:
    """Read `[ARITY][DEFAULT]{BODY}`, in which both bracketed arguments are optional."""
    arity_text = (lexer.read_optional_argument() or "0").strip()
    if not re.fullmatch("[0-9]", arity_text):
        raise TexError(f"\\{command_name} takes from 0 to 9 arguments")
    default_argument = lexer.read_optional_argument()
    return Macro(lexer.read_argument(), int(arity_text), default_argument)
