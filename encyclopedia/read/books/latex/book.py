"""Interpret a whole document, and collect the results."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import ParsedBook
from encyclopedia.read.books.book_files import BookFiles
from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.commands import (
    blueprint,
    conditionals,
    counters,
    definitions,
    environments,
    files,
    floats,
    formulas,
    glossaries,
    headings,
    layout,
    lists,
    loops,
    math_codes,
    packages,
    references,
    shorthands,
    statements,
    text,
    verbatim,
)
from encyclopedia.read.books.latex.divisions import assemble_chapters, complete_division
from encyclopedia.read.books.latex.document import Division, Document
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.languages import find_main_language
from encyclopedia.read.books.latex.macros import MANDATORY, Macro
from encyclopedia.read.books.latex.markup import normalize_tex
from encyclopedia.read.books.latex.math_commands import MATH_COMMANDS
from encyclopedia.read.books.latex.package_macros import MATH_MACROS
from encyclopedia.read.books.latex.segments import SegmentCache
from encyclopedia.read.books.latex.term_names import EMPHASIS_COMMANDS, INDEX_COMMAND
from encyclopedia.read.books.latex.tokens import AT_LETTER, InterpreterError, encode_name
from encyclopedia.read.books.placeholders import replace_placeholders
from encyclopedia.read.books.reader import ReaderOptions
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.tex import render_mathml

MAX_EXPORTED_MACRO_COST = 20_000

_COMMAND_MODULES = (
    blueprint, conditionals, counters, definitions, environments, files, floats, formulas, glossaries, headings, layout,
    lists, loops, math_codes, packages, references, shorthands, statements, text, verbatim,
)  # fmt: skip
COMMAND_TABLE = CommandTable(module.COMMANDS for module in _COMMAND_MODULES)
_INTERNAL_SYNTAX = re.compile(rf"{AT_LETTER}|\\(?:the(?!ta|refore)|let|def|if(?!f\b)|arabic|[aA]lph\b|[rR]oman)")
_REWRITTEN_MATH_COMMANDS = frozenset(
    (*MATH_COMMANDS, *MATH_MACROS, *COMMAND_TABLE.expandable, *COMMAND_TABLE.assignments, *COMMAND_TABLE.macros)
)


def interpret_document(
    book_files: BookFiles,
    root_path: str,
    options: ReaderOptions,
    *,
    expands_dollar_formulas: bool = True,
    reuses_segments: bool = False,
) -> Interpreter:
    """Return the interpreter after it has executed the document `root_path`. Only `reuses_segments` uses the cache."""
    term_commands = {encode_name(name.removeprefix("\\")) for name in options.term_commands}
    conditional_commands = {*EMPHASIS_COMMANDS, INDEX_COMMAND}
    document = Document(
        book_files,
        root_path,
        frozenset(term_commands - conditional_commands),
        frozenset(term_commands & conditional_commands),
        frozenset(name.removeprefix("\\") for name, _ in options.macros),
        [Division(None, "", "", "", root_path, 1)],
        search_directories=[posixpath.dirname(root_path)],
    )
    interpreter = Interpreter(COMMAND_TABLE, document, _REWRITTEN_MATH_COMMANDS)
    interpreter.expands_dollar_formulas = expands_dollar_formulas
    if reuses_segments:
        interpreter.segments = SegmentCache(interpreter, book_files.get_cache_key("segments", root_path, options))
    packages.load_kernel(interpreter)
    try:
        files.run_source_file(interpreter, root_path, book_files.read_text(root_path) or "")
    except SourceReadError as error:
        location = SourceLocation(root_path, (), error.problem.location.line)
        document.problems.append(Problem("unread-chapter", error.problem.message, location, error.problem.hint))
    document.is_finished = True
    interpreter.close_groups(1)
    if document.is_in_preamble:
        interpreter.events.clear()
        document.divisions[0].markers.clear()
    complete_division(interpreter)
    return interpreter


def parse_book(book_files: BookFiles, root_path: str, options: ReaderOptions, *, reuses_segments: bool) -> ParsedBook:
    """Return the book whose root file is `root_path`."""
    interpreter = interpret_document(book_files, root_path, options, reuses_segments=reuses_segments)
    document, title = interpreter.document, ""
    glossaries.add_glossary_terms(interpreter)
    blueprint.attach_proofs(document)
    with suppress(InterpreterError):
        interpreter.reset_call_cost()
        title = replace_placeholders(
            interpreter.capture_text(document.title_source or document.pdf_title_source), lambda *_: ""
        )
    # Expanding a macro adds those that it calls to the set of the last division.
    used_names = document.divisions[-1].math_macro_names
    used_names.update(*(division.math_macro_names for division in document.divisions[:-1]))
    chapters = assemble_chapters(document, title)
    if interpreter.segments:
        macros = interpreter.segments.export_macros(used_names, partial(_expand_math_macros, interpreter, used_names))
        interpreter.segments.save_results()
    else:
        macros = tuple(_expand_math_macros(interpreter, used_names))
    return ParsedBook(
        title,
        "",
        chapters,
        tuple(document.bibliography_paths),
        tuple(document.bibliography_items),
        macros,
        tuple(dict.fromkeys(document.problems)),
        find_main_language(document),
    )


def _expand_math_macros(interpreter: Interpreter, used_names: set[str]) -> Iterator[tuple[str, str]]:
    """Yield the name and expanded body of each macro that an entry's formula can use. The book's use `used_names`."""
    for name, macro in list(interpreter.meanings.items()):
        if not (name.isascii() and name.isalpha()) or name in interpreter.document.project_macros or macro == name:
            continue
        if not isinstance(macro, Macro):
            macro = Macro(f"\\{name}")
        # A macro that is only words, or that uses LaTeX's internals, is not mathematics unless a formula uses it.
        looks_like_math = re.search(r"[\\^_]", macro.body) and not _INTERNAL_SYNTAX.search(macro.body)
        is_candidate = looks_like_math or name in used_names
        if not is_candidate or macro.prefix or any(parameter != MANDATORY for parameter in macro.parameters):
            continue
        # Private-use characters stand for the parameters, so that they survive conversion to text.
        arguments = "".join(f"{{{chr(0xE001 + index)}}}" for index in range(len(macro.parameters)))
        interpreter.reset_call_cost(MAX_EXPORTED_MACRO_COST)
        try:
            with interpreter.suppress_records():
                scanner = formulas.scan_isolated_formula(interpreter, f"\\{name} {arguments}")
        except InterpreterError:
            continue
        body = normalize_tex(scanner.rows[0].get_tex())
        body = re.sub("[\ue001-\ue009]", lambda match: f"#{ord(match[0]) - 0xE000}", body)
        is_complete = not (scanner.problems or scanner.omission) and replace_placeholders(body, lambda *_: "") == body
        has_same_arity = not macro.parameters or f"#{len(macro.parameters)}" in body
        if body and is_complete and has_same_arity and _is_usable_macro(name, body):
            yield name, body


@cache
def _is_usable_macro(name: str, body: str) -> bool:
    """Return whether `name` is unknown to the formula converter, and `body` is valid TeX."""
    call = f"\\{name}{'{x}' * 9}"
    if render_mathml(re.sub("#[1-9]", "x", body) + "{x}", (), False)[1]:
        return False
    _, problem = render_mathml(call, (), False)
    return problem is not None and "unknown command" in problem.message
