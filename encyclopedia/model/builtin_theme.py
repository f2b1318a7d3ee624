"""The location of the built-in theme, and its words."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import toml_rs

WORDS_FILE = "templates/words.toml"
PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many", "other")

# One text, or a text for each CLDR plural category, of which "other" is always present.
Message = str | frozendict[str, str]


def get_builtin_theme_root() -> Path:
    """Return the resolved directory that contains the built-in templates/."""
    package_directory = Path(__file__).parent.parent
    # A wheel holds the theme inside the package; a checkout holds it beside the package.
    return (package_directory if (package_directory / "templates").is_dir() else package_directory.parent).resolve()


def read_default_messages() -> frozendict[str, Message]:
    """Return the messages of the built-in words.toml by dotted key."""
    return _parse_messages((get_builtin_theme_root() / WORDS_FILE).read_text(encoding="utf-8"))


@lru_cache(maxsize=1)
def _parse_messages(text: str) -> frozendict[str, Message]:
    return frozendict(_flatten_table(toml_rs.loads(text), ""))


def _flatten_table(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Message]]:
    for name, value in table.items():
        if isinstance(value, str):
            yield prefix + name, value
        elif "other" in value and all(category in PLURAL_CATEGORIES for category in value):
            yield prefix + name, frozendict(value)
        else:
            yield from _flatten_table(value, f"{prefix}{name}.")
