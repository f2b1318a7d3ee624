"""Commands that define commands and environments."""

import re

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.document import SECTION_LEVELS
from encyclopedia.read.books.latex.expander import Meaning
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.macros import (
    Macro,
    Parameter,
    create_latex_parameters,
    create_plain_macro,
    parse_signature,
)
from encyclopedia.read.books.latex.numbers import get_register_counter
from encyclopedia.read.books.latex.tokens import (
    AT_LETTER,
    COMMAND_PATTERN,
    decode_text,
    encode_active_character,
    encode_name,
    format_command,
    parse_command,
)

COMMANDS = CommandTable()

# An internal environment whose body is a comment.
HIDDEN_ENVIRONMENT = "<hidden>"
# The commands of bussproofs that start a proof tree.
PROOF_TREE_COMMANDS = ("Axiom", "AxiomC")

# Classes and packages define these in terms of typesetting primitives, so the built-in versions stay in effect.
_STRUCTURAL_NAMES = r"""
    appendix frontmatter mainmatter backmatter maketitle title author date thanks tableofcontents listoffigures
    listoftables printindex index label ref eqref pageref cref Cref autoref item caption footnote footnotetext cite
    bibitem bibliography newtheorem spnewtheorem theoremstyle newtheoremstyle numberwithin newcounter setcounter
    stepcounter refstepcounter begin end document enddocument input include emph em par \ [ ] ( ) url href qed
    qedhere cleardoublepage clearpage @startsection marginpar asy asydef widebar
    tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge
"""
_STRUCTURAL_COMMANDS = frozenset(map(encode_name, _STRUCTURAL_NAMES.split()))
_BLUEPRINT_COMMANDS = frozenset(("lean", "uses", "proves", "leanok", "mathlibok", "notready", "discussion"))
_PREFIXES = ("long", "outer", "protected")
_GLOBAL_ASSIGNMENTS = ("def", "edef", "let", "csdef", "newif", "mathcode")
_BODY_ARGUMENT = re.compile(r"\+?b\s*\Z")
# Begin code that discards the body, or puts it in a box that the end code then has to use.
_HIDING_CODE = re.compile(r"\A\s*\\comment[\s\x04]*\Z|\\setbox.{1,30}\\bgroup[\s\x04]*\Z", re.S)
_BOX_USE = re.compile(r"\\(?!egroup|endcomment|par\b|ignorespaces|unskip)")
_EQUALS_SIGN = re.compile(r"\s*=? ?")


def define_command(interpreter: Interpreter, key: str, meaning: Meaning, *, is_global: bool = False) -> None:
    """Give the command `key` the `meaning` that the book defines, unless its built-in meaning must be preserved."""
    is_global, interpreter.is_global = is_global or interpreter.is_global, False
    if key and not _is_builtin_preserved(interpreter, key, meaning):
        interpreter.set_meaning(key, meaning, is_global=is_global)


def _is_builtin_preserved(interpreter: Interpreter, key: str, meaning: Meaning) -> bool:
    if key in ("proof", "endproof") or key in _BLUEPRINT_COMMANDS:
        # A blueprint's print edition defines these commands to print nothing, or only phantom references.
        return not isinstance(meaning, Macro) or not meaning.body.strip() or "proof" in key or "phantom" in meaning.body
    if key in PROOF_TREE_COMMANDS:
        return "bussproofs.sty" in interpreter.document.options_by_package
    if key == "comment" and meaning == "relax" and not interpreter.document.is_in_preamble:
        # Within a group, this is how an environment shows a body that it would otherwise hide.
        return len(interpreter.groups) == 1
    is_structural = key in _STRUCTURAL_COMMANDS or key in SECTION_LEVELS
    if not is_structural and key.removeprefix("end") not in interpreter.environments:
        return False
    if isinstance(meaning, str):
        return not interpreter.table.has_command(meaning) or meaning == "relax"
    if meaning.parameters and not meaning.body.strip() and key not in SECTION_LEVELS:
        # The book hides the argument, which may be private.
        return False
    if AT_LETTER in meaning.body or (is_structural and interpreter.document.package_depth):
        return True
    # A redefined heading is still a heading only if it calls a built-in one.
    called_meanings = (interpreter.get_meaning(match[1]) for match in COMMAND_PATTERN.finditer(meaning.body))
    return key in SECTION_LEVELS and not any(called in SECTION_LEVELS for called in called_meanings)


def read_latex_parameters(interpreter: Interpreter) -> tuple[Parameter, ...]:
    r"""Consume the `[count][default]` of `\newcommand`, and return the parameters."""
    count = (interpreter.input.read_optional_argument() or "0").strip()
    default = interpreter.input.read_optional_argument()
    return create_latex_parameters(int(count) if len(count) == 1 and count in "0123456789" else 0, default)


def read_defined_key(interpreter: Interpreter) -> str:
    """Consume the command that is being defined, and return its encoded name."""
    interpreter.input.consume_token("*")
    return interpreter.input.read_command_name()


def _read_assigned_key(interpreter: Interpreter) -> str:
    r"""Consume the token after `\def` or `\let`, and return its key. TeX accepts a character only if it is active."""
    token = interpreter.input.read_token()
    return encode_active_character(token) if len(token) == 1 else parse_command(token)


def _is_provided(interpreter: Interpreter, key: str) -> bool:
    return interpreter.get_meaning(key) not in (key, "relax") or key in interpreter.table.text


@COMMANDS.assignments.register("def gdef edef xdef csdef csgdef csedef csxdef @namedef")
def _define_plain_macro(interpreter: Interpreter, name: str) -> None:
    source = interpreter.input
    is_named = name.startswith(("cs", "@"))
    key = encode_name(interpreter.read_name()) if is_named else _read_assigned_key(interpreter)
    parameter_text = source.read_until("{")
    body = source.read_argument()
    if name.removeprefix("cs") in ("edef", "xdef"):
        body = interpreter.expand_text(body)
    is_global = name.removeprefix("cs") in ("gdef", "xdef")
    define_command(interpreter, key, create_plain_macro(parameter_text, body), is_global=is_global)


@COMMANDS.assignments.register("global")
def _make_next_assignment_global(interpreter: Interpreter, _: str) -> None:
    source = interpreter.input
    while key := parse_command(source.peek_token()):
        if interpreter.get_meaning(key) in _GLOBAL_ASSIGNMENTS:
            interpreter.is_global = True
            return
        token = source.read_token()
        if key not in _PREFIXES and not interpreter.expand_command(key):
            source.push_text(token)
            return


@COMMANDS.assignments.register("let")
def _copy_meaning(interpreter: Interpreter, _: str) -> None:
    source = interpreter.input
    key = _read_assigned_key(interpreter)
    source.consume_pattern(_EQUALS_SIGN)
    token = source.read_token()
    original_key = parse_command(token) or {"{": "bgroup", "}": "egroup"}.get(token, "")
    if (counter := get_register_counter(key)) and (original_counter := get_register_counter(original_key)):
        interpreter.counters.create_alias(counter, original_counter)
        interpreter.is_global = False
    else:
        define_command(interpreter, key, interpreter.get_meaning(original_key) if original_key else Macro(token))


@COMMANDS.assignments.register("NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro")
def _copy_command(interpreter: Interpreter, _: str) -> None:
    key, original_key = read_defined_key(interpreter), read_defined_key(interpreter)
    define_command(interpreter, key, interpreter.get_meaning(original_key))


@COMMANDS.assignments.register(
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd"
)
def _define_latex_command(interpreter: Interpreter, name: str) -> None:
    key = read_defined_key(interpreter)
    parameters = read_latex_parameters(interpreter)
    is_robust = "obust" in name or any(parameter.kind == "optional" for parameter in parameters)
    macro = Macro(interpreter.input.read_argument(), parameters, is_robust=is_robust)
    if name != "providecommand" or not _is_provided(interpreter, key):
        define_command(interpreter, key, macro)


@COMMANDS.assignments.register(
    "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand "
    "NewExpandableDocumentCommand DeclareExpandableDocumentCommand"
)
def _define_document_command(interpreter: Interpreter, name: str) -> None:
    key = read_defined_key(interpreter)
    signature, body = interpreter.input.read_argument(), interpreter.input.read_argument()
    if name != "ProvideDocumentCommand" or not _is_provided(interpreter, key):
        define_command(
            interpreter,
            key,
            Macro(body, parse_signature(signature, nests_brackets=True), is_robust="Expandable" not in name),
        )


@COMMANDS.assignments.register("DeclareMathOperator")
def _define_operator(interpreter: Interpreter, _: str) -> None:
    star = "*" if interpreter.input.consume_token("*") else ""
    key = read_defined_key(interpreter)
    define_command(interpreter, key, Macro(f"\\operatorname{star}{{{interpreter.input.read_argument()}}}"))


@COMMANDS.assignments.register("DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP")
def _define_paired_delimiter(interpreter: Interpreter, name: str) -> None:
    source = interpreter.input
    key = read_defined_key(interpreter)
    is_extended, has_affixes = "X" in name, name.endswith("PP")
    parameters = (read_latex_parameters(interpreter) if is_extended else ()) or parse_signature("m")
    prefix = source.read_argument() if has_affixes else ""
    left, right = source.read_argument(), source.read_argument()
    suffix = source.read_argument() if has_affixes else ""
    content = source.read_argument() if is_extended else "#1"
    # The star and the size come first, so each of the book's parameters moves by two.
    prefix, content, suffix = (
        re.sub("#([1-7])", lambda match: f"#{int(match[1]) + 2}", text) for text in (prefix, content, suffix)
    )
    body = (
        rf"{prefix}\IfBooleanTF{{#1}}{{\def\delimsize{{\middle}}\left{left or '.'}{content}\right{right or '.'}}}"
        rf"{{\def\delimsize{{#2}}#2{left}{content}#2{right}}}{suffix}"
    )
    define_command(interpreter, key, Macro(body, (*parse_signature("sO{}"), *parameters), is_robust=True))


@COMMANDS.assignments.register("newif")
def _define_conditional(interpreter: Interpreter, _: str) -> None:
    key = parse_command(interpreter.input.read_token())
    interpreter.is_global = False
    interpreter.set_meaning(key, "iffalse", is_global=True)
    for value in ("true", "false"):
        setter = Macro(f"\\let{format_command(key)}{format_command(f'if{value}')}")
        interpreter.set_meaning(encode_name(decode_text(key)[2:] + value), setter, is_global=True)


@COMMANDS.assignments.register("appto gappto g@addto@macro preto gpreto")
def _extend_macro(interpreter: Interpreter, name: str) -> None:
    key, text = read_defined_key(interpreter), interpreter.input.read_argument()
    macro = interpreter.get_meaning(key)
    if isinstance(macro, Macro) and not macro.parameters:
        body = text + macro.body if name.endswith("preto") else macro.body + text
        interpreter.add_cost(len(body))
        define_command(interpreter, key, Macro(body), is_global=name.startswith("g"))


def define_environment(interpreter: Interpreter, name: str, begin_macro: Macro, end_body: str) -> None:
    """Define the environment `name`, unless its built-in meaning must be preserved."""
    key = encode_name(name)
    uses_internals = interpreter.document.package_depth or AT_LETTER in begin_macro.body + end_body
    is_hidden = _HIDING_CODE.search(begin_macro.body) and not _BOX_USE.search(end_body)
    if is_hidden:
        begin_macro, end_body = Macro(format_command(encode_name(HIDDEN_ENVIRONMENT))), ""
    is_proof = name == "proof" or (name == "prooftree" and "bussproofs.sty" in interpreter.document.options_by_package)
    if is_hidden or key not in interpreter.environments or not (uses_internals or is_proof):
        interpreter.set_meaning(key, begin_macro)
        interpreter.set_meaning(encode_name(f"end{name}"), Macro(end_body))


@COMMANDS.assignments.register("newenvironment renewenvironment provideenvironment")
def _define_latex_environment(interpreter: Interpreter, _: str) -> None:
    source = interpreter.input
    source.consume_token("*")
    name, parameters = interpreter.read_name(), read_latex_parameters(interpreter)
    define_environment(interpreter, name, Macro(source.read_argument(), parameters), source.read_argument())


@COMMANDS.assignments.register("NewEnviron RenewEnviron")
def _define_collecting_environment(interpreter: Interpreter, _: str) -> None:
    name, parameters = interpreter.read_name(), read_latex_parameters(interpreter)
    end_command = f"\\end{{{name}}}"
    body = f"\\def\\BODY{{#{len(parameters) + 1}}}{interpreter.input.read_argument()}{end_command}"
    define_environment(interpreter, name, Macro(body, (*parameters, Parameter("delimited", closer=end_command))), "")


@COMMANDS.assignments.register(
    "NewDocumentEnvironment RenewDocumentEnvironment ProvideDocumentEnvironment DeclareDocumentEnvironment"
)
def _define_document_environment(interpreter: Interpreter, _: str) -> None:
    source = interpreter.input
    name, signature = interpreter.read_name(), source.read_argument()
    begin_body, end_body = source.read_argument(), source.read_argument()
    parameters = parse_signature(_BODY_ARGUMENT.sub("", signature), nests_brackets=True)
    if _BODY_ARGUMENT.search(signature):
        parameters += (Parameter("delimited", closer=f"\\end{{{name}}}"),)
        begin_body += f"\\end{{{name}}}"
    if "#" in end_body:
        begin_body = f"\\def{format_command(encode_name(f'end{name}'))}{{{end_body}}}{begin_body}"
    define_environment(interpreter, name, Macro(begin_body, parameters), end_body)


@COMMANDS.assignments.register("newtcolorbox newmdenv DeclareTColorBox NewTColorBox")
def _define_box_environment(interpreter: Interpreter, command: str) -> None:
    source = interpreter.input
    source.read_optional_argument()
    name = interpreter.read_name()
    if command == "newmdenv":
        parameters = parse_signature("o")
    else:
        is_latex_style = command == "newtcolorbox"
        parameters = read_latex_parameters(interpreter) if is_latex_style else parse_signature(source.read_argument())
        source.read_argument()
    define_environment(interpreter, name, Macro("\\par", parameters), "\\par")
