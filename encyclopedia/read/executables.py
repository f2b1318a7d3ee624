"""Find programs on PATH. The project directory is never searched, so a cloned repository cannot supply one."""

import os


def find_executable(name: str) -> str:
    """Return the absolute path of the program `name`, or "" if it is not on PATH."""
    file_name = f"{name}.exe" if os.name == "nt" and not os.path.splitext(name)[1] else name
    # Skip the working directory, which Windows searches first, as does any system whose PATH has an empty element.
    paths = (os.path.join(directory, file_name) for directory in os.get_exec_path() if os.path.isabs(directory))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), "")
