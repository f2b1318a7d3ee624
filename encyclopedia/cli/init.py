"""`encyclopedia init`."""

import argparse
lazy from pathlib import Path

lazy from encyclopedia.cli import terminal
lazy from encyclopedia.commands.book import find_terms_without_entry, list_defined_terms
lazy from encyclopedia.commands.init.existing_project import find_missing_settings
lazy from encyclopedia.commands.init.scaffold import init_project
lazy from encyclopedia.commands.init.suggestion_text import format_suggestions
lazy from encyclopedia.commands.workspace import Workspace
lazy from encyclopedia.diagnostics.formats import format_count

SUMMARY = "create a project, or print the settings that an existing one lacks"
EXAMPLES = (
    '  encyclopedia init my-encyclopedia\n  encyclopedia init --title "Measures"\n  encyclopedia init --book main.tex'
)

_MAX_LISTED_TERMS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", nargs="?", help="the project directory (default: the current one)")
    parser.add_argument("--book", metavar="FILE", default="", help="the book's root file (default: detect it)")
    parser.add_argument("--title", default="", help="the site title (default: that of the book or the directory)")
    parser.add_argument("--all-notes", action="store_true", help="publish all of a vault's notes: do not set opt_in")


def run_command(options: argparse.Namespace) -> int:
    terminal.require_printable_arguments(options, options.title, options.book)
    options.project = options.directory or options.project
    book_path = Path(options.book) if options.book else None
    result = init_project(
        Path(options.project), options.title, publish_all_notes=options.all_notes, book_path=book_path
    )
    for verb, paths in (("created", result.created_paths), ("kept   ", result.existing_paths)):
        for path in paths:
            terminal.print_line(f"  {verb}  {path}")
    for message in result.messages:
        terminal.print_line(message)
    workspace = terminal.open_workspace(options)
    if not result.is_new and _print_missing_settings(workspace, result.warnings):
        return 0
    with workspace.acquire_lock():
        checked_project = workspace.load_project()
        term_names = [
            term.name for term in find_terms_without_entry(checked_project, list_defined_terms(checked_project))
        ]
    if chapter_count := sum(len(book.chapters) for book in checked_project.read_result.books):
        chapters = format_count(chapter_count, "chapter")
        terminal.print_line(f"The book has {chapters}. Pages link to them, and show only what entries select.")
    if term_names:
        term_list = ", ".join(term_names[:_MAX_LISTED_TERMS]) + ", …" * (len(term_names) > _MAX_LISTED_TERMS)
        terminal.print_line(f"The book defines {format_count(len(term_names), 'term')}: {term_list}")
        terminal.print_line("  = add them all with `encyclopedia new --glossary`, or one with `encyclopedia new TERM`")
    elif chapter_count and not checked_project.check_result.pages:
        terminal.print_line("No defined term was found. If the book marks its terms, set `term_commands` under [book].")
    for warning in result.warnings:
        terminal.print_line(warning, "warning")
    if diagnostics := checked_project.get_diagnostics():
        terminal.print_line(
            f"Found {terminal.format_severity_counts(diagnostics)}: see `encyclopedia check`.", "warning"
        )
    page_counts = terminal.format_page_counts(*checked_project.count_pages())
    location_suffix = "" if result.root == Path.cwd() else f" in {terminal.get_display_path(result.root)}"
    if checked_project.check_result.pages:
        next_step = "To see it, run `encyclopedia serve`"
    elif term_names:
        next_step = "Next, run `encyclopedia new --glossary` and `encyclopedia build`"
    else:
        next_step = "To add one, run `encyclopedia new TITLE` and `encyclopedia build`"
    terminal.print_line(f"The project has {page_counts} to publish. {next_step}{location_suffix}.", "good")
    return 0


def _print_missing_settings(workspace: Workspace, warnings: list[str]) -> bool:
    """Print the settings that the existing project lacks, followed by `warnings`. Return false if it lacks none."""
    with workspace.acquire_lock():
        suggestions, messages = find_missing_settings(workspace.root, workspace.sources_override, workspace.cache)
    terminal.clear_progress()
    for file, text in format_suggestions(suggestions).items():
        for line in ("", f"Add to {file}:", "", *(f"    {line}".rstrip() for line in text.split("\n"))):
            terminal.print_line(line)
    if suggestions:
        terminal.print_line("")
    for message in (*messages, *warnings) if suggestions else messages:
        terminal.print_line(message, "warning")
    if suggestions:
        terminal.print_line("If a table or key exists already, add the keys to that table or replace that key.")
        count = format_count(len(suggestions), "setting")
        terminal.print_line(f"The project lacks {count}. Add what applies, then run `encyclopedia check`.", "good")
    return bool(suggestions)
