"""Load the theme's words.toml, and validate the project's file that overrides it key by key."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from encyclopedia.diagnostics import Problem, SourceLocation, locate_offset, suggest_closest_name
from encyclopedia.markdown.escaping import sanitize_control_characters
from encyclopedia.model.builtin_theme import (
    PLURAL_CATEGORIES,
    WORDS_FILE,
    Message,
    get_builtin_theme_root,
    read_default_messages,
)
from encyclopedia.model.words import PLACEHOLDER_PATTERN, WordCatalog, find_locale
from encyclopedia.read.file_system import DiskFileSystem, SourceReadError, decode_text
from encyclopedia.read.toml import parse_toml


def read_word_catalog(root: Path, language: str, problems: list[Problem]) -> WordCatalog:
    """Return the catalog of the project in `root`. An invalid override is reported in `problems` and omitted."""
    defaults = read_default_messages()
    try:
        data = None if root.resolve() == get_builtin_theme_root() else DiskFileSystem(root).read_bytes(WORDS_FILE)
        table = parse_toml(decode_text(data, WORDS_FILE), problems, WORDS_FILE) if data else None
    except SourceReadError as error:
        problems.append(error.problem.resolve_location(SourceLocation(WORDS_FILE)))
        table = None
    overrides = _OverrideValidator(defaults, language, problems).read_table(table or {}, SourceLocation(WORDS_FILE))
    return WordCatalog(defaults, frozendict(overrides), language)


class _OverrideValidator:
    """Compares a project's messages in `language` with `defaults`, and appends each mismatch to `problems`."""

    def __init__(self, defaults: Mapping[str, Message], language: str, problems: list[Problem]) -> None:
        self._defaults, self._language, self._problems = defaults, language, problems

    def read_table(self, table: dict[str, Any], location: SourceLocation) -> Iterator[tuple[str, Message]]:
        """Yield the key and message of each valid override in `table`, which is at `location`."""
        for name, value in table.items():
            child = location.locate_child(name)
            key = ".".join(map(str, child.key_path))
            if key in self._defaults:
                problem_count = len(self._problems)
                message = self._read_message(key, value, child)
                if len(self._problems) == problem_count:
                    yield key, message
            elif isinstance(value, dict) and "other" not in value:
                yield from self.read_table(value, child)
            elif any(default_key.startswith(f"{key}.") for default_key in self._defaults):
                if isinstance(value, dict):
                    yield from self.read_table(value, child)
                else:
                    self._report(f'"{key}" is a table of words, not a word', child, f"write [{key}] above its keys")
            else:
                hint = suggest_closest_name(key, self._defaults)
                self._report(f'the theme has no word "{key}"', location.locate_key(name), hint)

    def _read_message(self, key: str, value: object, location: SourceLocation) -> Message:
        default = self._defaults[key]
        default_text = default if isinstance(default, str) else " ".join([*default.values(), "{count}"])
        placeholders = dict.fromkeys(PLACEHOLDER_PATTERN.findall(default_text))
        if not isinstance(value, dict):
            return self._read_text(key, value, placeholders, location)
        if "count" not in placeholders:
            self._report(f'"{key}" has no {{count}}, so it takes no plural forms', location, "write one string")
            return ""
        locale = find_locale(self._language)
        tags = {"other", *(locale.plural_form.tags if locale else ["one"])}
        categories = [category for category in PLURAL_CATEGORIES if category in tags]
        hint = f'language "{self._language}" has the forms {", ".join(categories)}'
        unknown_categories = [category for category in value if category not in tags]
        for category in unknown_categories:
            self._report(
                f'"{category}" is not a plural form of the site\'s language', location.locate_key(category), hint
            )
        if "other" not in value and not unknown_categories:
            self._report(f'"{key}" lacks the plural form "other"', location, hint)
        return frozendict(
            (category, self._read_text(key, text, placeholders, location.locate_child(category)))
            for category, text in value.items()
        )

    def _read_text(self, key: str, value: object, placeholders: dict[str, None], location: SourceLocation) -> str:
        if not isinstance(value, str) or not value.strip():
            self._report(f'"{key}" must be a string that is not blank', location, "delete the key to keep the default")
            return ""
        for match in PLACEHOLDER_PATTERN.finditer(value):
            if match[1] not in placeholders:
                names = [f"{{{name}}}" for name in placeholders]
                hint = suggest_closest_name(match[0], names) or f"it has {', '.join(names) or 'no placeholders'}"
                position = locate_offset(value, match.start(), len(match[0]))
                span = location.locate_position(position.line, position.column, position.length)
                self._report(f'"{key}" has no placeholder {match[0]}', span, hint)
        return " ".join(sanitize_control_characters(value).splitlines())

    def _report(self, message: str, location: SourceLocation, hint: str) -> None:
        self._problems.append(Problem("bad-word", message, location, hint))
