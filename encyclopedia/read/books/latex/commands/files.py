"""Commands that include or name other files."""

import posixpath
import re
from collections.abc import Iterable

from encyclopedia.read.books.book_files import MISSING_FILE_HINT
from encyclopedia.read.books.latex.command_table import CommandTable, create_macros
from encyclopedia.read.books.latex.commands.conditionals import select_argument
from encyclopedia.read.books.latex.document import Document
from encyclopedia.read.books.latex.events import Omission
from encyclopedia.read.books.latex.expander import COST_PER_CHARACTER
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.tokens import decode_text, remove_reserved_characters, split_names
from encyclopedia.read.file_system import SourceReadError

COMMANDS = CommandTable()
COMMANDS.macros |= create_macros("InputIfFileExists", "mmm", r"\IfFileExists{#1}{#2\input{#1}}{#3}")

# The cost of reading a file again, for each of its characters. It bounds files that include each other repeatedly.
REPEATED_READ_COST = 4
REPEATED_READ_BASE_COST = 2_000

# Files of TeX distributions that documents load with `\input`.
_DISTRIBUTION_FILES = re.compile(r"glyphtounicode|xy|xypic|epsf|amssym|pdfcolor|pictex|binhex|insbox|.*\.(?:def|fd)")
_UNBRACED_FILE_NAME = re.compile(r"\s*([^\s{}\\%]+) ?")
_LABEL = re.compile(r"\\label\{([^{}]*)\}")


def find_file(document: Document, names: Iterable[str]) -> tuple[str, str] | None:
    """Return the path and text of the first of `names` that TeX would find. May raise `SourceReadError`."""
    first_error = None
    directories = [*reversed(document.search_directories), *map(posixpath.dirname, document.open_paths[-1:]), ""]
    for directory in dict.fromkeys(directories):
        for name in names:
            path = posixpath.normpath(posixpath.join(directory, name))
            try:
                if (text := document.files.read_text(path)) is not None:
                    return path, text
            except SourceReadError as error:
                # A path that leaves the repository from a fallback directory says nothing about the file.
                if directory == directories[0]:
                    first_error = first_error or error
    if first_error:
        raise first_error
    return None


def run_source_file(interpreter: Interpreter, path: str, text: str) -> None:
    """Execute the file `path`, whose content is `text`."""
    document = interpreter.document
    if path in document.open_paths:
        interpreter.report_unread_text(f'"{path}" includes itself, so it is not read again')
        return
    if path not in document.read_paths:
        document.read_paths[path] = None
        interpreter.max_book_cost += COST_PER_CHARACTER * len(text)
        document.source_labels.append(dict.fromkeys(sorted(_LABEL.findall(text))))
    else:
        interpreter.add_cost(REPEATED_READ_BASE_COST + REPEATED_READ_COST * len(text))
    document.open_paths.append(path)
    subdocument_depth = document.subdocument_depth
    try:
        interpreter.run_file(remove_reserved_characters(text), path, starts_segment=document.is_in_preamble)
    finally:
        document.open_paths.pop()
        document.subdocument_depth = subdocument_depth


@COMMANDS.text.register("input include subfile subfileinclude includestandalone")
def _include_file(interpreter: Interpreter, command: str) -> None:
    interpreter.input.read_optional_argument()
    unbraced_name = interpreter.input.consume_pattern(_UNBRACED_FILE_NAME)
    _include_named_file(
        interpreter, decode_text(unbraced_name[1]) if unbraced_name else interpreter.read_name(), command
    )


@COMMANDS.text.register("import subimport inputfrom subinputfrom includefrom subincludefrom")
def _import_file(interpreter: Interpreter, command: str) -> None:
    interpreter.input.consume_token("*")
    directories = interpreter.document.search_directories
    directory, name = interpreter.read_name(), interpreter.read_name()
    directories.append(posixpath.join(directories[-1 if command.startswith("sub") else 0], directory))
    try:
        _include_named_file(interpreter, name, "include" if "include" in command else "input")
    finally:
        directories.pop()


def _include_named_file(interpreter: Interpreter, name: str, command: str) -> None:
    document, name = interpreter.document, name.strip('"')
    try:
        file = find_file(document, [name] if name.endswith(".tex") else [f"{name}.tex", name])
        reason, hint = "it does not exist", MISSING_FILE_HINT
        if command == "input":
            hint += "; if the book is complete without it, include it with \\InputIfFileExists{FILE}{}{}"
    except SourceReadError as error:
        file, reason, hint = None, error.problem.message, error.problem.hint
    if not file:
        if not (document.package_depth or _DISTRIBUTION_FILES.fullmatch(name.removesuffix(".tex"))):
            message = f'the included file "{name}" is not read: {reason}'
            interpreter.report_unread_text(message, hint)
            interpreter.add_unconverted("", message)
            interpreter.events.append(Omission("text"))
            invalidate_counters(interpreter, command)
        return
    is_chapter_file = command != "input"
    if is_chapter_file:
        interpreter.break_paragraph()
        document.included_paths.append(file[0])
    if command.startswith("subfile"):
        document.search_directories.append(posixpath.dirname(file[0]))
    try:
        run_source_file(interpreter, *file)
    finally:
        if is_chapter_file:
            document.included_paths.pop()
        if command.startswith("subfile"):
            document.search_directories.pop()


def invalidate_counters(interpreter: Interpreter, command: str) -> None:
    """Make unknown every counter that a missing file, which `command` includes, could have changed."""
    document, path = interpreter.document, interpreter.input.file.path
    is_in_picture_or_table = document.float_counter or document.is_in_table
    if document.is_in_preamble or is_in_picture_or_table or command == "includestandalone":
        return
    preserved_names = {"secnumdepth", "maxsecnumdepth"}
    is_inside_chapter_file = path != document.root_path and (
        bool(document.included_paths) or path == document.chapter_path
    )
    if command == "input" and is_inside_chapter_file:
        preserved_names |= {"part", "chapter"}
    if not has_numbered_chapters(interpreter):
        preserved_names.add("chapter")
    interpreter.counters.invalidate_values(preserved_names)


def has_numbered_chapters(interpreter: Interpreter) -> bool:
    """Return whether chapters are numbered at this point, which in most classes excludes the front and back matter."""
    is_main_matter = interpreter.get_meaning("if\x01mainmatter") == "iftrue"
    return is_main_matter or interpreter.document.base_class.startswith("ams")


@COMMANDS.text.register("endinput")
def _end_file(interpreter: Interpreter, _: str) -> None:
    interpreter.input.file.offset = len(interpreter.input.file.text)


@COMMANDS.expandable.register("IfFileExists")
def _test_file(interpreter: Interpreter, _: str) -> None:
    name = interpreter.read_name()
    try:
        exists = find_file(interpreter.document, [name, f"{name}.tex"]) is not None
    except SourceReadError:
        exists = False
    select_argument(interpreter, exists)


@COMMANDS.text.register("bibliography addbibresource addglobalbib nobibliography")
def _add_bibliography(interpreter: Interpreter, _: str) -> None:
    document = interpreter.document
    interpreter.input.read_optional_argument()
    for name in split_names(interpreter.read_name()):
        file_name = name if name.endswith(".bib") else f"{name}.bib"
        path = posixpath.normpath(posixpath.join(document.search_directories[0], file_name))
        if path not in document.bibliography_paths:
            document.bibliography_paths.append(path)


@COMMANDS.text.register("externaldocument")
def _add_external_document(interpreter: Interpreter, _: str) -> None:
    document = interpreter.document
    prefix = decode_text(interpreter.input.read_optional_argument() or "")
    interpreter.input.read_optional_argument()
    path = posixpath.join(document.search_directories[0], interpreter.read_name().removesuffix(".tex") + ".tex")
    interpreter.input.read_optional_argument()
    if prefix:
        document.paths_by_label_prefix[prefix] = posixpath.normpath(path)
