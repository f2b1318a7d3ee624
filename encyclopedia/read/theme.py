"""Load the built-in theme, and the project's files that override it by name."""

from pathlib import Path

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.builtin_theme import get_builtin_theme_root
from encyclopedia.read.file_system import DiskFileSystem, SourceReadError, decode_text
from encyclopedia.read.git.lfs import reject_lfs_pointer

_THEME_DIRECTORIES = ("html", "markdown", "static")


def read_theme(root: Path, problems: list[Problem]) -> tuple[dict[str, str], dict[str, bytes], list[str]]:
    """Return the templates and static files by path under templates/, and the names of the project's own templates."""
    builtin_root = get_builtin_theme_root()
    templates, static_files, overridden_names = {}, {}, []
    for theme_root in dict.fromkeys((builtin_root, root.resolve())):
        file_system = DiskFileSystem(theme_root)
        for directory in _THEME_DIRECTORIES:
            path = f"templates/{directory}"
            try:
                for path in file_system.list_files(f"templates/{directory}"):
                    name, data = path.removeprefix("templates/"), file_system.read_bytes(path) or b""
                    reject_lfs_pointer(data, path)
                    if directory == "static":
                        static_files[name] = data
                    else:
                        templates[name] = decode_text(data, path)
                        if theme_root != builtin_root:
                            overridden_names.append(name)
            except SourceReadError as error:
                problems.append(error.problem.resolve_location(SourceLocation(path)))
    return templates, static_files, overridden_names
