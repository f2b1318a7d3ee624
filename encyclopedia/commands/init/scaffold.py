"""Create a project in a directory, configured for the content that is already there."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.commands.init.book_selection import (
    SelectedBook,
    detect_book,
    detect_enclosing_book,
    inspect_book,
    select_named_book,
)
from encyclopedia.commands.init.settings_text import render_settings
from encyclopedia.commands.init.workflow import WORKFLOW_FILE, render_workflow
from encyclopedia.commands.schema import SCHEMA_FILE, generate_schema_json
from encyclopedia.diagnostics import Refusal
from encyclopedia.diagnostics.access import require_access
from encyclopedia.model.project import ENTRIES_FILE, PROJECT_SUBDIRECTORY
from encyclopedia.model.settings import Site
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.project.book_directories import (
    choose_unused_name,
    has_foreign_site_directory,
    list_conflicting_paths,
)
from encyclopedia.read.project.layout_detection import (
    DetectedLayout,
    detect_layout,
)
from encyclopedia.read.stage import resolve_project_root
from encyclopedia.write.starter_files import create_missing_files, render_starter_file


class InitResult(Struct, frozen=True):
    """The files that `init` created in `root`, those that already existed, its choices, and warnings for the author.

    `is_new` is false if the project already had an entries.toml.
    """

    root: Path
    created_paths: list[str]
    existing_paths: list[str]
    messages: list[str]
    warnings: list[str]
    is_new: bool


def init_project(
    directory: Path, title: str = "", *, publish_all_notes: bool = False, book_path: Path | None = None
) -> InitResult:
    """Create the project files that `directory` lacks.

    With `publish_all_notes`, `opt_in` is not enabled even if some notes may be private. `book_path` names the book,
    which is otherwise detected.
    """
    root = directory.resolve()
    require_access(root)
    if root.exists() and not root.is_dir():
        raise Refusal(f"{directory} is not a directory")
    project_root = resolve_project_root(root)
    is_new = not os.path.lexists(project_root / ENTRIES_FILE)
    if is_new and root.name == Site().notes and (root.parent / ENTRIES_FILE).is_file():
        # The starter article would be published as a note of the parent project.
        raise Refusal(f"{root} is the notes directory of a project", f"run commands in {root.parent}")
    if book_path and not is_new:
        raise Refusal(f"{project_root / ENTRIES_FILE} exists, and init never changes it", "set `source` under [book]")
    messages: list[str] = []
    warnings: list[str] = []
    layout, book = DetectedLayout(), None
    has_entries = any(any(root.glob(f"{name}/*.toml")) for name in ("entries", "volumes"))
    try:
        if is_new:
            layout = detect_layout(root)
            book = select_named_book(root, book_path, messages) if book_path else detect_book(root, layout, messages)
            if not (book or has_entries or layout != DetectedLayout()):
                book = detect_enclosing_book(root, messages)
        if book and book.repository_root == root:
            project_root = _choose_project_root(root, messages)
            layout = _separate_directories(project_root, layout, book, messages)
        elif book:
            # These paths are relative to `root`, which is not the book's repository.
            layout = replace(layout, glossary_path="", ledger_path="")
    except SourceReadError as error:
        raise Refusal(error.problem.message, error.problem.hint) from None
    layout = replace(layout, opt_in_reason="") if publish_all_notes else layout
    if layout.opt_in_reason:
        warnings.append(f"Only notes with `publish: true` are published, since {layout.opt_in_reason}: see `opt_in`.")

    files = _create_support_files(project_root, warnings)
    book = book and inspect_book(project_root, book, messages)
    title = title or (book and book.title) or _derive_title(root)
    entries_toml = render_settings(project_root, title, layout, book)
    if layout.articles_directory:
        files[f"{layout.articles_directory}/.gitkeep"] = ""
    if is_new and layout == DetectedLayout() and not (has_entries or book or messages):
        files["notes/choosing-a-measure.md"] = render_starter_file("article.md")
        entries_toml += "\n" + render_starter_file("entries.toml")
    files = {(project_root / name).relative_to(root).as_posix(): text for name, text in files.items()}
    entries_path = (project_root / ENTRIES_FILE).relative_to(root).as_posix()
    # The entries file follows the others, so that running an interrupted `init` again completes the project.
    created_paths = create_missing_files(root, files | {entries_path: entries_toml})
    if not (root / WORKFLOW_FILE).exists():
        created_paths += create_missing_files(root, {WORKFLOW_FILE: render_workflow(root, project_root, warnings)})
    paths = [*files, WORKFLOW_FILE, entries_path]
    existing_paths = [path for path in paths if path not in created_paths]
    return InitResult(root, sorted(created_paths, key=paths.index), existing_paths, messages, warnings, is_new)


def _choose_project_root(root: Path, messages: list[str]) -> Path:
    """Return `root`, or its subdirectory for projects if a project at `root` would adopt some of the book's files."""
    if not (conflicting_paths := list_conflicting_paths(root)):
        return root
    project_root = root / PROJECT_SUBDIRECTORY
    if project_root.is_file() or project_root.is_symlink() or list_conflicting_paths(project_root):
        message = f"a project would take {conflicting_paths[0]} for its own, and {PROJECT_SUBDIRECTORY} is in use too"
        raise Refusal(message, "name a new directory, as in `encyclopedia init DIR --book FILE`")
    messages.append(f"The project is in {PROJECT_SUBDIRECTORY}/, since {conflicting_paths[0]} belongs to the book.")
    return project_root


def _separate_directories(
    project_root: Path, layout: DetectedLayout, book: SelectedBook, messages: list[str]
) -> DetectedLayout:
    """Return the layout of a project in the repository of `book`. It adopts no existing notes or figures."""
    # The reader of a Markdown book finds its glossary.
    layout = DetectedLayout(
        glossary_path=layout.glossary_path * book.candidate.is_latex, ledger_path=layout.ledger_path
    )
    if (project_root / Site().notes).exists():
        layout = replace(layout, articles_directory=choose_unused_name(project_root, "articles"))
        messages.append(f"{Site().notes}/ is not published. Articles go in {layout.articles_directory}/.")
    if (project_root / Site().figures).exists():
        layout = replace(layout, figures_directory=choose_unused_name(project_root, "entry-figures"))
        messages.append(f"{Site().figures}/ is left to the book. Entries' figures go in {layout.figures_directory}/.")
    return layout


def _create_support_files(project_root: Path, warnings: list[str]) -> dict[str, str]:
    """Return the schema and the git ignore files by path in the project."""
    files = {".gitignore": render_starter_file("gitignore"), SCHEMA_FILE: generate_schema_json()}
    gitignore_path = project_root / ".gitignore"
    if has_foreign_site_directory(project_root):
        warnings.append("site/ contains other files, so build with --out DIR.")
        files[".gitignore"] = files[".gitignore"].replace("/site/\n", "")
    elif gitignore_path.is_file() and b"/site/" not in gitignore_path.read_bytes().split():
        files["site/.gitignore"] = "*\n"
    return files


def _derive_title(root: Path) -> str:
    words = " ".join(os.fsencode(root.name).decode(errors="ignore").replace("-", " ").replace("_", " ").split())
    return words[:1].upper() + words[1:] or "Encyclopedia"
