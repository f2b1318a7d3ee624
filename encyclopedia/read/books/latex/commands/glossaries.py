"""The entries and acronyms of the `glossaries` and `acronym` packages."""

from encyclopedia.diagnostics import Problem
from encyclopedia.model.book import Term
from encyclopedia.read.books.latex.command_table import CommandTable, create_macros
from encyclopedia.read.books.latex.commands.headings import start_division
from encyclopedia.read.books.latex.document import GlossaryEntry
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.markup import render_markup
from encyclopedia.read.books.latex.plain_text import render_section_text
from encyclopedia.read.books.latex.term_names import clean_term_name
from encyclopedia.read.books.latex.tokens import InterpreterError, parse_key_values

COMMANDS = CommandTable()
COMMANDS.text_macros |= {
    **create_macros("loadglsentries", "om", r"\input{#2}"),
    **create_macros("glslink glsdisp", "somm", "#4"),
    **create_macros("glsadd", "om"),
    **create_macros("glsaddall glsaddallunused glsresetall", "o"),
    **create_macros("makeglossaries makenoidxglossaries"),
    **create_macros("glsreset glsunset setglossarystyle setacronymstyle", "m"),
}

# The field that each command prints. "first" is the full form at the first use of an acronym, and "text" after it.
_FIELDS_BY_COMMAND = {
    **dict.fromkeys(("gls", "ac"), "first"),
    **dict.fromkeys(("glstext", "glsentrytext"), "text"),
    **dict.fromkeys(("glsname", "glsentryname"), "name"),
    **dict.fromkeys(("glsdesc", "glsentrydesc"), "description"),
    **dict.fromkeys(("glssymbol", "glsentrysymbol"), "symbol"),
    **dict.fromkeys(("acrshort", "acs", "glsxtrshort", "glsentryshort"), "short"),
    **dict.fromkeys(("acrlong", "acl", "glsxtrlong", "glsentrylong"), "long"),
    **dict.fromkeys(("acrfull", "acf", "glsxtrfull", "glsfirst"), "full"),
}
_PLURAL_COMMANDS = {
    "glspl": "gls", "glsplural": "glstext", "acrshortpl": "acrshort", "acrlongpl": "acrlong", "acrfullpl": "acrfull",
    "acp": "ac", "acsp": "acs", "aclp": "acl", "acfp": "acf",
}  # fmt: skip


def _add_entry(interpreter: Interpreter, key: str, fields: dict[str, str]) -> None:
    source = interpreter.input
    entry = GlossaryEntry(fields, source.get_location(), source.get_previous_line(source.file.offset))
    interpreter.document.glossary_entries.setdefault(key, entry)


@COMMANDS.text.register("newglossaryentry provideglossaryentry longnewglossaryentry DeclareAcronym")
def _define_entry(interpreter: Interpreter, command: str) -> None:
    key, fields = interpreter.read_name(), parse_key_values(interpreter.input.read_argument())
    if command == "longnewglossaryentry":
        fields["description"] = interpreter.input.read_argument()
    _add_entry(interpreter, key, fields)


@COMMANDS.text.register("newacronym newabbreviation")
def _define_acronym(interpreter: Interpreter, _: str) -> None:
    source = interpreter.input
    fields = parse_key_values(source.read_optional_argument() or "")
    key = interpreter.read_name()
    _add_entry(interpreter, key, {"short": source.read_argument(), "long": source.read_argument(), **fields})


@COMMANDS.text.register("acro acrodef newacro")
def _define_listed_acronym(interpreter: Interpreter, _: str) -> None:
    key = interpreter.read_name()
    short_form = interpreter.input.read_optional_argument() or key
    _add_entry(interpreter, key, {"short": short_form, "long": interpreter.input.read_argument()})


def _format_field(entry: GlossaryEntry, field: str, is_plural: bool, *, is_used: bool = False) -> str:
    fields = entry.fields
    if field == "first" and not is_used and "first" in fields:
        return fields.get("firstplural", fields["first"] + "s") if is_plural else fields["first"]
    if field == "first":
        field = "text" if is_used else "full"
    if field == "full" and "long" in fields:
        return f"{_format_field(entry, 'long', is_plural)} ({_format_field(entry, 'short', is_plural)})"
    is_default = field in ("text", "full", "name", "short")
    text = fields.get(field) or (
        fields.get("text") or fields.get("short") or fields.get("name", "") if is_default else ""
    )
    return (fields.get(f"{field}plural") or fields.get("plural" * is_default) or text + "s") if is_plural else text


@COMMANDS.text.register(
    " ".join(
        f"{name} {name.capitalize()} {name[:3].upper()}{name[3:]}" for name in (*_FIELDS_BY_COMMAND, *_PLURAL_COMMANDS)
    )
)
def _print_entry(interpreter: Interpreter, command: str) -> None:
    document, source = interpreter.document, interpreter.input
    source.consume_token("*")
    source.read_optional_argument()
    key, name = interpreter.read_name(), command.lower()
    if not (entry := document.glossary_entries.get(key)):
        interpreter.add_unconverted(key, f'the glossary entry "{key}" is not defined')
        return
    field = _FIELDS_BY_COMMAND[_PLURAL_COMMANDS.get(name, name)]
    text = _format_field(entry, field, name in _PLURAL_COMMANDS, is_used=key in document.used_glossary_keys)
    interpreter.add_cost(len(text))
    text_events = interpreter.capture_events(text)
    for index, event in enumerate(text_events if command[0].isupper() else ()):
        if isinstance(event, str) and event:
            text_events[index] = event.upper() if command[1].isupper() else event[0].upper() + event[1:]
            if not command[1].isupper():
                break
    interpreter.events += text_events
    if document.is_recording and not document.is_in_preamble:
        document.divisions[-1].glossary_keys.add(key)
        if field == "first":
            document.used_glossary_keys[key] = None


@COMMANDS.text.register(
    "printglossary printglossaries printnoidxglossary printnoidxglossaries printunsrtglossary printunsrtglossaries "
    "printacronyms"
)
def _print_glossary(interpreter: Interpreter, _: str) -> None:
    document = interpreter.document
    options = parse_key_values(interpreter.input.read_optional_argument() or "")
    if not document.has_printed_glossary and not document.capture_depth:
        title = interpreter.capture_text(options.get("title", "Glossary"))
        start_division(interpreter, 0 if "chapter" in interpreter.counters else 1, title).is_glossary = True
        document.has_printed_glossary = True


def add_glossary_terms(interpreter: Interpreter) -> None:
    """Add a term for each entry to the printed glossary, or else to the division that first uses it."""
    document = interpreter.document
    glossary_division = next((division for division in document.divisions if division.is_glossary), None)
    divisions_by_key = {key: division for division in reversed(document.divisions) for key in division.glossary_keys}
    for key, entry in list(document.glossary_entries.items()):
        fields, location = entry.fields, entry.location
        interpreter.reset_call_cost()
        try:
            name_source = fields.get("long") or fields.get("name") or fields.get("short", "")
            name = interpreter.capture_text(name_source)
            forms = [interpreter.capture_text(fields.get(field, "")) for field in ("short", "text", "plural")]
            with interpreter.suppress_records():
                # A list of symbols uses the same commands as a glossary.
                is_notation = not clean_term_name(render_section_text(interpreter.capture_events(name_source)))
                is_notation &= "$" in name_source or "\\" in name_source
                description = fields.get("description") or _format_field(entry, "full", False) * ("long" in fields)
                markup, problems = render_markup(interpreter.capture_events(description))
        except InterpreterError as error:
            message = f'the glossary entry "{key}" is not read: {error}'
            document.problems.append(Problem("unread-chapter", message, location))
            continue
        if name and not is_notation:
            aliases = tuple(dict.fromkeys(form for form in forms if form and form != name))
            problems = tuple(problem.replace_location(location) for problem in problems)
            term = Term(
                name, "glossary", location.file, location.line, entry.end_line, 0, markup, "", "", aliases, problems
            )
            (glossary_division or divisions_by_key.get(key) or document.divisions[:2][-1]).terms.append(term)
