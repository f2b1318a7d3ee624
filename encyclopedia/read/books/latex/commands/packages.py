"""Commands that load the document class and packages."""

import re

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.commands.conditionals import select_argument
from encyclopedia.read.books.latex.commands.files import find_file, run_source_file
from encyclopedia.read.books.latex.commands.shorthands import load_language_shorthands
from encyclopedia.read.books.latex.document_classes import CLASS_SOURCES, FALLBACK_CLASS_SOURCE, KERNEL_SOURCE
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.languages import select_language_variant
from encyclopedia.read.books.latex.package_macros import MACROS_BY_PACKAGE
from encyclopedia.read.books.latex.tokens import parse_key_values, split_names
from encyclopedia.read.file_system import SourceReadError

COMMANDS = CommandTable()

_EXPL3_BLOCK = re.compile(r"(?s:.*?)(?:\\ExplSyntaxOff|\Z)")
_SUBDOCUMENT_PREAMBLE = re.compile(r"(?m)(?s:.*?)^[^%\n]*?\\begin\s*\{document\}")


def run_builtin_source(interpreter: Interpreter, source: str) -> None:
    """Execute `source`, in which `@` is a letter, and discard its text."""
    event_count, was_at_letter = len(interpreter.events), interpreter.is_at_letter
    interpreter.is_at_letter = True
    interpreter.document.package_depth += 1
    try:
        interpreter.run_file(source, interpreter.input.file.path or interpreter.document.root_path)
    finally:
        interpreter.document.package_depth -= 1
        _set_at_letter(interpreter, "makeatletter" if was_at_letter else "makeatother")
    del interpreter.events[event_count:]


def load_kernel(interpreter: Interpreter) -> None:
    """Create the counters that every document has."""
    run_builtin_source(interpreter, KERNEL_SOURCE)


@COMMANDS.assignments.register("makeatletter makeatother")
def _set_at_letter(interpreter: Interpreter, name: str) -> None:
    interpreter.is_at_letter = name == "makeatletter"
    interpreter.input.file.set_at_letter(interpreter.is_at_letter)


@COMMANDS.text.register("ExplSyntaxOn ProvidesExplPackage ProvidesExplClass")
def _skip_expl3_code(interpreter: Interpreter, _: str) -> None:
    interpreter.input.consume_pattern(_EXPL3_BLOCK)


@COMMANDS.expandable.register("@ifpackageloaded IfPackageLoadedTF @ifclassloaded IfClassLoadedTF")
def _test_package(interpreter: Interpreter, command: str) -> None:
    suffix = ".cls" if "class" in command.lower() else ".sty"
    select_argument(interpreter, interpreter.read_name() + suffix in interpreter.document.options_by_package)


def _load_local_package(interpreter: Interpreter, file_name: str) -> bool:
    """Execute the package or class `file_name` if the repository has it, and return whether it does."""
    document = interpreter.document
    try:
        file = find_file(document, [file_name])
    except SourceReadError as error:
        interpreter.report_unread_text(f'the definitions in "{file_name}" are not read: {error.problem.message}')
        return False
    if not file:
        return False
    previous_state = document.current_package, document.option_handlers
    event_count, was_at_letter = len(interpreter.events), interpreter.is_at_letter
    document.current_package, document.option_handlers, interpreter.is_at_letter = file_name, {}, True
    document.package_depth += 1
    try:
        run_source_file(interpreter, *file)
    finally:
        document.package_depth -= 1
        document.current_package, document.option_handlers = previous_state
        _set_at_letter(interpreter, "makeatletter" if was_at_letter else "makeatother")
    del interpreter.events[event_count:]
    return True


@COMMANDS.text.register("documentclass LoadClass LoadClassWithOptions")
def _load_class(interpreter: Interpreter, command: str) -> None:
    document = interpreter.document
    options = split_names(interpreter.expand_text(interpreter.input.read_optional_argument() or ""))
    name = interpreter.read_name()
    interpreter.input.read_optional_argument()
    if command == "documentclass":
        if document.class_name or len(document.divisions) > 1:
            document.subdocument_depth += 1
            interpreter.input.consume_multiline_pattern(_SUBDOCUMENT_PREAMBLE)
            return
        document.class_name, document.is_in_preamble = name, True
    document.options_by_package[f"{name}.cls"] = options
    if not _load_local_package(interpreter, f"{name}.cls"):
        document.is_numbering_known = name in CLASS_SOURCES
        document.base_class = name if name in CLASS_SOURCES else ""
        run_builtin_source(interpreter, CLASS_SOURCES.get(name, FALLBACK_CLASS_SOURCE))


@COMMANDS.text.register("usepackage RequirePackage RequirePackageWithOptions")
def _load_packages(interpreter: Interpreter, _: str) -> None:
    document = interpreter.document
    options = split_names(interpreter.expand_text(interpreter.input.read_optional_argument() or ""))
    names = split_names(interpreter.read_name())
    interpreter.input.read_optional_argument()
    for name in names:
        if f"{name}.sty" in document.options_by_package:
            continue
        document.options_by_package[f"{name}.sty"] = options
        document.hides_equation_numbers |= name == "autonum"
        load_language_shorthands(interpreter, name, options)
        if name == "algorithm" and (parents := [option for option in options if option in ("chapter", "section")]):
            interpreter.input.push_text(rf"\numberwithin{{algorithm}}{{{parents[0]}}}")
        if name in MACROS_BY_PACKAGE:
            for key, macro in MACROS_BY_PACKAGE[name].items():
                interpreter.set_meaning(key, macro)
        else:
            _load_local_package(interpreter, f"{name}.sty")


@COMMANDS.text.register("setmainlanguage setdefaultlanguage babelprovide")
def _set_main_language(interpreter: Interpreter, command: str) -> None:
    options = parse_key_values(interpreter.input.read_optional_argument() or "")
    name = interpreter.read_name()
    if command != "babelprovide" or "main" in options:
        interpreter.document.main_language = select_language_variant(name, options.get("variant", ""))


@COMMANDS.text.register("mathtoolsset")
def _set_mathtools_options(interpreter: Interpreter, _: str) -> None:
    if re.search(r"showonlyrefs(?!\s*=\s*false)", interpreter.input.read_argument()):
        interpreter.document.hides_equation_numbers = True


@COMMANDS.text.register("DeclareOption")
def _declare_option(interpreter: Interpreter, _: str) -> None:
    option = interpreter.read_name()
    interpreter.document.option_handlers[option] = interpreter.input.read_argument()


@COMMANDS.text.register("ProcessOptions ExecuteOptions")
def _process_options(interpreter: Interpreter, command: str) -> None:
    document = interpreter.document
    if command == "ExecuteOptions":
        options = split_names(interpreter.read_name())
    else:
        file_names = document.current_package, f"{document.class_name}.cls"
        options = [option for name in file_names for option in document.options_by_package.get(name, ())]
    interpreter.input.push_text("".join(code for option, code in document.option_handlers.items() if option in options))


@COMMANDS.text.register("AtBeginDocument AtEndPreamble")
def _add_begin_document_hook(interpreter: Interpreter, _: str) -> None:
    interpreter.document.begin_document_hooks.append(interpreter.input.read_argument())
