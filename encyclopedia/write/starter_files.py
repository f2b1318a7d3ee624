"""Writing of the files of a new project, and of new entries in an existing one."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

lazy import tomli_w

from encyclopedia.write.atomic import replace_file


def render_starter_file(name: str, **values: str) -> str:
    """Return the packaged starter file `name`, with each `@key@` replaced by its value in `values`."""
    text = (Path(__file__).parent / "starter" / name).read_text(encoding="utf-8")
    return re.sub(r"@([a-z]+)@", lambda placeholder: values[placeholder[1]], text)


def format_toml_string(text: str) -> str:
    """Return `text` as a TOML string, single-quoted if that avoids escaping its backslashes."""
    if "\\" in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return tomli_w.dumps({"x": text}, multiline_strings=True).removeprefix("x = ").rstrip("\n")


def create_missing_files(root: Path, files: Mapping[str, str]) -> list[str]:
    """Write those of `files` that do not exist, in order, and return their paths. None is written outside `root`."""
    created_paths = []
    for name, text in files.items():
        path = root / name
        if not os.path.lexists(path) and Path(os.path.realpath(path)).is_relative_to(root.resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, text.encode())
            created_paths.append(name)
    return created_paths


def append_text_block(content: bytes, text: str) -> bytes:
    """Return `content`, a blank line and then `text`, using the predominant line ending of `content`."""
    newline = b"\r\n" if content.count(b"\r\n") * 2 > content.count(b"\n") else b"\n"
    trailing_newline_count = 2 if not content else len(re.findall(rb"\n", content[len(content.rstrip(b"\r\n")) :]))
    return content + newline * max(0, 2 - trailing_newline_count) + text.encode().replace(b"\n", newline)
