"""Lists, with the options of the enumitem and enumerate packages."""

import re

from encyclopedia.model.book import Term
from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.commands.counters import (
    NUMBER_STYLES,
    create_counter,
    create_target,
    format_counter_command,
    set_current_target,
    set_number_format,
    step_counter,
)
from encyclopedia.read.books.latex.commands.statements import complete_statement
from encyclopedia.read.books.latex.counters import format_value
from encyclopedia.read.books.latex.document import Environment, OpenList, Statement, Target
from encyclopedia.read.books.latex.events import END, Item, Start
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.numbers import evaluate_integer
from encyclopedia.read.books.latex.plain_text import render_inline_text
from encyclopedia.read.books.latex.term_names import clean_term_name
from encyclopedia.read.books.latex.tokens import encode_name, parse_key_values, split_names

COMMANDS = CommandTable()

_ENUMERATIONS = "enumerate enumerate* compactenum inparaenum asparaenum"
_DESCRIPTIONS = "description description* compactdesc"
_STYLES_BY_SAMPLE = {"1": "arabic", "a": "alph", "A": "Alph", "i": "roman", "I": "Roman"}
_STARRED_STYLE = re.compile(rf"\\({'|'.join(NUMBER_STYLES)})\s*\*")
_SAMPLE_LABEL_TOKEN = re.compile(r"\\[a-zA-Z]+|\{[^{}]*\}|[1aAiI]")
# A label such as (2.3.a) or (A.1) includes the number of a chapter, a section or a statement.
_COMPOUND_NUMBER = re.compile(r"\d\.\w|\b[A-Z]\.\d")
_FLAG_OPTIONS = {"resume", "resume*", "nosep", "noitemsep", "nolistsep", "wide"}


def _open_list(interpreter: Interpreter, open_list: OpenList) -> None:
    document = interpreter.document
    interpreter.set_in_group(document, "open_lists", (*document.open_lists, open_list))
    interpreter.set_in_group(document, "is_in_table", False)
    interpreter.start_element(Start("list"))
    interpreter.call_on_close(lambda: _complete_headword(interpreter, open_list))


@COMMANDS.environments.register(f"itemize itemize* compactitem inparaitem trivlist list {_DESCRIPTIONS}")
def _begin_unnumbered_list(interpreter: Interpreter, name: str) -> None:
    document, source = interpreter.document, interpreter.input
    is_description = name in _DESCRIPTIONS.split()
    is_glossary = is_description and document.glossary_level is not None and not document.open_lists
    open_list = OpenList(is_description=is_description, is_glossary=is_glossary)
    if name == "list":
        label_format, settings = source.read_argument(), source.read_argument()
        if counter := re.search(r"\\usecounter\s*\{([^{}]*)\}", settings):
            open_list.counter, open_list.label_format = counter[1], label_format
            interpreter.counters.set_value(counter[1], 0)
    elif name != "trivlist":
        source.read_optional_argument()
    _open_list(interpreter, open_list)


@COMMANDS.environments.register(_ENUMERATIONS)
def _begin_enumeration(interpreter: Interpreter, name: str) -> None:
    document, counters = interpreter.document, interpreter.counters
    name = "enumerate" if name in _ENUMERATIONS.split() else name
    prefix = "enum" if name == "enumerate" else name
    depth = 1 + sum(item.counter.rstrip("ivx") == prefix.rstrip("ivx") for item in document.open_lists)
    counter = prefix + format_value(depth, "roman")
    if counter not in counters:
        create_counter(interpreter, counter)
    option_text = interpreter.input.read_optional_argument() or ""
    options = {**document.list_options.get((name, 0), {}), **document.list_options.get((name, depth), {})}
    options |= parse_key_values(option_text)
    has_label_command = encode_name(f"label{counter}") in interpreter.meanings
    open_list = OpenList(counter, format_counter_command(counter, "label" if has_label_command else "the"))
    if "resume*" in options:
        options = document.list_options.get((counter, -1), {}) | options
    _apply_label_options(interpreter, open_list, options, option_text)
    if options.keys() & {"resume", "resume*"}:
        counters.set_value(counter, document.last_item_numbers.get(options.get("resume") or counter, 0))
    else:
        counters.set_value(counter, evaluate_integer(interpreter, options.get("start", "1") + "-1"))

    def save_state() -> None:
        document.list_options[counter, -1] = options
        for key in (counter, options.get("series") or options.get("resume") or counter):
            document.last_item_numbers[key] = counters.get_value(counter)

    interpreter.call_on_close(save_state)
    _open_list(interpreter, open_list)


def _apply_label_options(interpreter: Interpreter, open_list: OpenList, options: dict[str, str], text: str) -> None:
    """Set the formats of `open_list` from its `options`. `text` is its argument, which may be a sample label."""
    counter, document = open_list.counter, interpreter.document
    sample = next((key for key, value in parse_key_values(text).items() if not value and key not in _FLAG_OPTIONS), "")
    style = next((_STYLES_BY_SAMPLE[token] for token in _SAMPLE_LABEL_TOKEN.findall(sample) if len(token) == 1), "")
    label = options.get("label")
    if style:
        label = _SAMPLE_LABEL_TOKEN.sub(lambda match: rf"\{style}*" if len(match[0]) == 1 else match[0], sample)
    elif "label*" in options:
        parent = next((item for item in reversed(document.open_lists) if item.counter), OpenList())
        label = parent.label_format + options["label*"]
    if label is not None:
        open_list.label_format = _STARRED_STYLE.sub(lambda match: rf"\{match[1]}{{{counter}}}", label)
    if style and "enumitem.sty" not in document.options_by_package:
        set_number_format(interpreter, counter, rf"\{style}{{{counter}}}", is_global=False)
    elif reference := options.get("ref", label and open_list.label_format):
        reference = _STARRED_STYLE.sub(lambda match: rf"\{match[1]}{{{counter}}}", reference)
        set_number_format(interpreter, counter, reference, is_global=False)
        interpreter.set_meaning(encode_name(f"p@{counter}"), "relax")


@COMMANDS.text.register("setlist setenumerate")
def _set_list_options(interpreter: Interpreter, command: str) -> None:
    is_additive = interpreter.input.consume_token("*")
    selectors = split_names(interpreter.input.read_optional_argument() or "")
    options = parse_key_values(interpreter.input.read_argument())
    names = [name for name in selectors if not name.isdigit()] or ["enumerate"] * (command == "setenumerate")
    for name in names:
        for depth in [int(item) for item in selectors if item in "123456789"] or [0]:
            previous_options = interpreter.document.list_options.get((name, depth), {}) if is_additive else {}
            interpreter.document.list_options[name, depth] = previous_options | options


@COMMANDS.text.register("newlist")
def _declare_list(interpreter: Interpreter, _: str) -> None:
    name, base_name = interpreter.read_name(), interpreter.read_name().removesuffix("*")
    interpreter.input.read_argument()
    environment = Environment(name, "enumerate") if base_name == "enumerate" else Environment(base_name, "itemize")
    interpreter.environments[encode_name(name)] = environment


@COMMANDS.text.register("item")
def _start_item(interpreter: Interpreter, _: str) -> None:
    document = interpreter.document
    open_list = document.open_lists[-1] if document.open_lists else OpenList()
    _complete_headword(interpreter, open_list)
    label = interpreter.input.read_optional_argument()
    if label is None and open_list.counter:
        target = create_target(interpreter, open_list.counter, step_counter(interpreter, open_list.counter))
        target.kind, target.kind_title = "item", target.kind_title or "Item"
        set_current_target(interpreter, target)
    label_events = interpreter.capture_events(open_list.label_format if label is None else label)
    interpreter.break_paragraph()
    is_bold = open_list.is_description and label
    is_assigned = label is None and bool(_COMPOUND_NUMBER.search(render_inline_text(label_events)))
    interpreter.events.append(Item([Start("strong"), *label_events, END] if is_bold else label_events, is_assigned))
    if open_list.is_glossary and (name := clean_term_name(render_inline_text(label_events))):
        location = interpreter.input.get_location()
        target = Target("target", "", location.file, location.line, location.line)
        open_list.headword = Statement(target, interpreter.events, len(interpreter.events), [name])


def _complete_headword(interpreter: Interpreter, open_list: OpenList) -> None:
    """Record the term of the glossary item that ends at the current command, if there is one."""
    headword, open_list.headword = open_list.headword, None
    if headword and interpreter.document.is_recording:
        complete_statement(interpreter, headword)
        target = headword.target
        file = interpreter.input.file
        last_line = interpreter.input.get_previous_line(file.call_start) if file.path == target.path else 0
        term = Term(
            headword.term_names[0],
            "glossary",
            target.path,
            target.line,
            max(target.line, last_line),
            0,
            target.markup,
            problems=target.problems,
        )
        interpreter.document.divisions[-1].terms.append(term)
