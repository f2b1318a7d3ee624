"""Theorem-like environments: their declarations, their bodies and proofs."""

import re

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import COMMENTARY_KINDS, Term
from encyclopedia.read.books.latex import events
from encyclopedia.read.books.latex.command_table import CommandTable, create_macros
from encyclopedia.read.books.latex.commands.blueprint import open_proof
from encyclopedia.read.books.latex.commands.counters import (
    create_counter,
    format_counter_command,
    set_current_target,
    set_number_format,
    step_counter,
)
from encyclopedia.read.books.latex.document import Environment, Statement, Target, TheoremClass
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.macros import Macro
from encyclopedia.read.books.latex.markup import render_inline_markup, render_markup
from encyclopedia.read.books.latex.numbers import evaluate_integer
from encyclopedia.read.books.latex.plain_text import render_inline_text
from encyclopedia.read.books.latex.term_names import parse_title_term
from encyclopedia.read.books.latex.tokens import decode_text, encode_name, format_command, parse_key_values
from encyclopedia.read.books.placeholders import format_omission
from encyclopedia.read.books.term_filters import remove_item_labels

COMMANDS = CommandTable()
COMMANDS.macros |= create_macros("theoremstyle", "m")
COMMANDS.macros |= create_macros("newtheoremstyle", "mmmmmmmmm")
COMMANDS.macros |= create_macros("declaretheoremstyle", "om")

# An internal command that follows the begin code of an environment that the book defines.
START_BODY = "<body>"
_DEFINITION_NAME = re.compile(r"d[eé]fini(?:tions?|ción|zione|ção|tie|cja)|определение|定义|定義|de?fn?|defin?", re.I)
_CONVENTIONAL_KINDS = (
    "definition", "theorem", "lemma", "proposition", "corollary", "conjecture", "axiom", "remark", "example",
    "exercise", "claim", "assumption", "notation",
)  # fmt: skip
_KINDS_BY_CONVENTIONAL_NAME = {
    **{kind: kind for kind in _CONVENTIONAL_KINDS},
    **dict.fromkeys(("defn", "dfn", "defi"), "definition"),
    "thm": "theorem",
    "lem": "lemma",
    "prop": "proposition",
    "cor": "corollary",
    "rmk": "remark",
}
_TRAILING_CALL = re.compile(r"(?:\\begin\{([^{}]+)\}|\\([a-zA-Z]+))[\s\x04]*\Z")
_THEOREM_KEY = re.compile(r"(?:^|,)\s*(?:name|label|note)\s*=")


def _declare_theorem(interpreter: Interpreter, name: str, theorem: TheoremClass) -> None:
    for key in (encode_name(name), encode_name(f"end{name}")):
        interpreter.set_meaning(key, key, is_global=True)
    if name != "proof":
        interpreter.environments[encode_name(name)] = Environment(name, theorem=theorem)


def _create_theorem_counter(interpreter: Interpreter, name: str, shared_counter: str, parent: str) -> str:
    """Set up the numbering of the environment `name`, and return the counter that it steps."""
    if not shared_counter:
        create_counter(interpreter, name, parent, shows_parent=True)
    elif shared_counter != name:
        set_number_format(interpreter, name, format_counter_command(shared_counter))
    return shared_counter or name


@COMMANDS.text.register("newtheorem spnewtheorem newmdtheoremenv mdtheorem newshadetheorem newframedtheorem")
def _declare_latex_theorem(interpreter: Interpreter, command: str) -> None:
    source = interpreter.input
    is_starred = source.consume_token("*")
    source.read_optional_argument()
    name, shared_counter = interpreter.read_name(), source.read_optional_argument()
    kind_title = source.read_argument()
    parent = source.read_optional_argument()
    if command == "spnewtheorem":
        source.read_argument()
        source.read_argument()
    shared_counter, parent = (
        decode_text(interpreter.expand_text(text or "")).strip() for text in (shared_counter, parent)
    )
    counter = "" if is_starred else _create_theorem_counter(interpreter, name, shared_counter, parent)
    _declare_theorem(interpreter, name, TheoremClass(kind_title, counter))


def _get_option(options: dict[str, str], *keys: str) -> str:
    return next((options[key] for key in keys if key in options), "")


@COMMANDS.text.register("declaretheorem newkeytheorem declarekeytheorem")
def _declare_thmtools_theorem(interpreter: Interpreter, _: str) -> None:
    leading_options = interpreter.input.read_optional_argument() or ""
    names = interpreter.read_name()
    options = parse_key_values(f"{leading_options},{interpreter.input.read_optional_argument() or ''}")
    for name in map(str.strip, names.split(",")):
        shared_counter = _get_option(options, "sibling", "numberlike", "sharenumber")
        parent = _get_option(options, "numberwithin", "within", "parent")
        _create_theorem_counter(interpreter, name, shared_counter, parent)
        if shared_counter:
            interpreter.counters.create_alias(name, shared_counter)
        # With "unless unique", the number depends on text that comes later.
        is_numbered = options.get("numbered", "") in ("", "yes", "true")
        kind_title = _get_option(options, "name", "title", "heading") or name.capitalize()
        _declare_theorem(interpreter, name, TheoremClass(kind_title, name if is_numbered else ""))


@COMMANDS.text.register("newtcbtheorem NewTcbTheorem DeclareTcbTheorem")
def _declare_tcolorbox_theorem(interpreter: Interpreter, _: str) -> None:
    source = interpreter.input
    options = parse_key_values(source.read_optional_argument() or "")
    name, kind_title = interpreter.read_name(), source.read_argument()
    source.read_argument()
    prefix, counter = interpreter.read_name(), f"tcb@cnt@{name}"
    if "use counter from" in options:
        shared_counter = f"tcb@cnt@{options['use counter from']}"
    else:
        shared_counter = _get_option(options, "use counter", "use counter*")
    _create_theorem_counter(interpreter, counter, shared_counter, options.get("number within", ""))
    if shared_counter:
        interpreter.counters.create_alias(counter, shared_counter)
    is_number_known = not options.keys() & {"no counter", "number format", "number freestyle"}
    if not is_number_known:
        set_number_format(interpreter, counter, "")
    _declare_theorem(interpreter, name, TheoremClass(kind_title, counter, f"{prefix}:"))
    _declare_theorem(interpreter, f"{name}*", TheoremClass(kind_title, "", ""))


def begin_theorem(interpreter: Interpreter, name: str, theorem: TheoremClass) -> None:
    """Read the arguments of the environment `name`, and start its statement."""
    source, label = interpreter.input, ""
    title = source.read_optional_argument() or ""
    if theorem.label_prefix is not None:
        label, title = parse_key_values(title).get("label", ""), source.read_argument()
        if theorem.label_prefix and (suffix := interpreter.read_name()):
            label = theorem.label_prefix + suffix
    elif _THEOREM_KEY.search(title):
        options = parse_key_values(title)
        title, label = _get_option(options, "name", "note"), options.get("label", "")
    location = source.get_location()
    number = step_counter(interpreter, theorem.counter) if theorem.counter else ""
    target = interpreter.document.add_target(Target("", number, location.file, location.line, location.line))
    target.names += [decode_text(label)] if label else []
    _open_statement(interpreter, target, name, interpreter.capture_text(theorem.kind_title), title)


@COMMANDS.environments.register("restatable restatable*")
def _begin_restatable(interpreter: Interpreter, _: str) -> None:
    title = interpreter.input.read_optional_argument()
    name, command = interpreter.read_name(), interpreter.read_name()
    for key, macro in create_macros(command, "s").items():
        interpreter.set_meaning(key, macro, is_global=True)
    interpreter.input.push_text(rf"\begin{{{name}}}" + (f"[{{{title}}}]" if title else ""))


def _get_conventional_kind(name: str) -> str:
    return _KINDS_BY_CONVENTIONAL_NAME.get(name.lower().removesuffix("*"), "")


def begin_undeclared_statement(interpreter: Interpreter, name: str) -> bool:
    """Begin a statement without a number if `name` is a conventional name for one, and return whether it is."""
    if kind := _get_conventional_kind(name):
        begin_theorem(interpreter, name, TheoremClass(kind.capitalize()))
    return bool(kind)


def begin_user_environment(interpreter: Interpreter, name: str, macro: Macro) -> None:
    """Run the begin code `macro` of the environment `name`, which may turn out to be a statement."""
    arguments = macro.read_arguments(interpreter.input)
    parameter = macro.parameters[0] if macro.parameters else None
    is_title = parameter and parameter.kind != "delimited" and arguments[0] != parameter.default
    title = arguments[0] if is_title and "=" not in arguments[0] and "Boolean" not in arguments[0] else ""
    text = macro.substitute_arguments(arguments)
    interpreter.add_cost(len(text))
    delegate = _TRAILING_CALL.search(macro.body)
    # The environment that the begin code opens last reads its own arguments, so no command may precede them.
    is_wrapper = delegate and encode_name(delegate[1] or delegate[2]) in interpreter.environments
    if is_wrapper or not (_get_conventional_kind(name) or "\\refstepcounter" in macro.body):
        interpreter.input.push_text(text)
        return
    interpreter.document.stepped_counter = None
    start_body = format_command(encode_name(START_BODY))
    interpreter.input.push_text(f"{text}{start_body}{{{name}}}{{{len(interpreter.events)}}}{{{title}}}")


@COMMANDS.text.register(START_BODY)
def _start_user_environment_body(interpreter: Interpreter, _: str) -> None:
    """Make the environment a statement if its begin code stepped a counter, or if it has a conventional name."""
    document, source = interpreter.document, interpreter.input
    name = interpreter.read_name()
    header_start, title = evaluate_integer(interpreter, source.read_argument()) or 0, source.read_argument()
    kind = _get_conventional_kind(name)
    statement, stepped_counter, document.stepped_counter = document.statement, document.stepped_counter, None
    wraps_statement = statement and statement.events is interpreter.events and statement.start > header_start
    if wraps_statement or not (kind or stepped_counter) or not interpreter.find_environment(name):
        return
    location = source.get_location()
    target = stepped_counter[1] if stepped_counter else Target("", "", location.file, location.line, location.line)
    if not stepped_counter:
        document.add_target(target)
    # The begin code prints the heading, which is not part of the body.
    printed_word = re.match(r"[^\W\d_]{3,}", render_inline_text(interpreter.events[header_start:]))
    is_kind_printed = printed_word and not interpreter.capture_text(title).startswith(printed_word[0])
    kind_title = printed_word[0] if printed_word and is_kind_printed and not kind else (kind or name).capitalize()
    if _is_in_statement(interpreter):
        # The outer statement gets one heading, from `_open_statement`. Elements that the begin code opened remain.
        header_events = interpreter.events[header_start:]
        interpreter.events[header_start:] = [
            "" if isinstance(event, str | events.Formula) else event for event in header_events
        ]
    _open_statement(interpreter, target, name, kind_title, title)


def _is_in_statement(interpreter: Interpreter) -> bool:
    document = interpreter.document
    return bool(document.statement and document.statement.events is interpreter.events and not document.is_in_proof)


def _add_nested_heading(interpreter: Interpreter, target: Target, title_events: list[events.Event]) -> None:
    """Start a quotation that ends with the current group, under the kind, number and title of `target`."""
    interpreter.start_element(events.Start("quote"))
    number = [" ", events.AssignedNumber(target.number)] if target.number else []
    interpreter.events += events.Start("strong"), target.kind_title, *number, events.END
    interpreter.events += [" (", *title_events, ")"] if target.title else []


def _open_statement(interpreter: Interpreter, target: Target, name: str, kind_title: str, title: str) -> None:
    """Make the rest of the current group the body of `target`, which is an environment `name`. `title` is TeX."""
    document = interpreter.document
    is_definition = any(_DEFINITION_NAME.fullmatch(word) for word in (kind_title, name.removesuffix("*")))
    target.kind = "definition" if is_definition else kind_title.lower() or name.lower()
    target.kind_title = kind_title
    set_current_target(interpreter, target)
    title_events = interpreter.capture_events(title)
    target.title, target.problems = render_inline_markup(title_events)
    interpreter.break_paragraph()
    if _is_in_statement(interpreter):
        _add_nested_heading(interpreter, target, title_events)
        interpreter.break_paragraph()
    elif title:
        interpreter.events += title_events
        interpreter.break_paragraph()
    statement = Statement(target, interpreter.events, len(interpreter.events))
    if is_definition:
        statement.term_names.append(parse_title_term(title_events))
    interpreter.set_in_group(document, "statement", statement)
    interpreter.set_in_group(document, "is_in_proof", False)
    interpreter.set_in_group(document, "proof", None)
    if target.kind not in COMMENTARY_KINDS:
        document.provable_statement = target
    previous_use_counts = document.macro_use_counts.copy() if is_definition else None
    terms = document.divisions[-1].terms

    def close_statement() -> None:
        complete_statement(interpreter, statement)
        if target.kind not in COMMENTARY_KINDS:
            # A proof that follows belongs to this statement, and not to one that is nested in it.
            document.provable_statement = target
        if previous_use_counts is not None:
            document.definition_count += 1
            document.definition_counts_by_command.update((document.macro_use_counts - previous_use_counts).keys())
        names = {name.casefold(): name for name in reversed(statement.term_names) if name and document.is_recording}
        label = target.names[0] if target.names else ""
        terms.extend(
            Term(
                name,
                "statement",
                target.path,
                target.line,
                target.end_line,
                0,
                target.markup,
                "",
                label,
                (),
                target.problems,
            )
            for name in remove_item_labels(sorted(names.values(), key=statement.term_names.index))
        )
        interpreter.break_paragraph()

    interpreter.call_on_close(close_statement)


def complete_statement(interpreter: Interpreter, statement: Statement) -> None:
    """Set the markup, the problems and the last line of the target of `statement`, which ends here."""
    target, file = statement.target, interpreter.input.file
    if interpreter.document.is_finished:
        message = rf"this {target.kind} has no \end, so it is replaced by a link to the book"
        target.markup = format_omission("text")
        target.problems += (Problem("unconverted-markup", message, SourceLocation(target.path, (), target.line)),)
        return
    target.markup, problems = render_markup(statement.events[statement.start :])
    target.problems += problems
    if file.path == target.path:
        target.end_line = max(target.line, interpreter.input.get_previous_line(file.offset))


@COMMANDS.environments.register("proof")
def _begin_proof(interpreter: Interpreter, _: str) -> None:
    open_proof(interpreter, interpreter.input.read_optional_argument() or "")
    interpreter.set_in_group(interpreter.document, "is_in_proof", True)
    interpreter.call_on_close(interpreter.break_paragraph)
    interpreter.start_element(events.Start("proof"))
    interpreter.break_paragraph()


@COMMANDS.text.register("Newassociation")
def _declare_solution_environment(interpreter: Interpreter, _: str) -> None:
    """Declare an environment of the answers package. Like a proof, it is not part of the statement around it."""
    name = interpreter.read_name()
    interpreter.input.read_argument()
    interpreter.input.read_argument()
    interpreter.environments[encode_name(name)] = Environment(name, "proof")
