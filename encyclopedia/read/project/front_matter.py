"""Parse a note's front matter, keeping scalars as text. If its privacy is ambiguous, the note is private."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import yaml
from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, ProblemError, SourceLocation, suggest_closest_name
from encyclopedia.markdown.comments import parse_without_comments
lazy from encyclopedia.read.toml import parse_toml

MAX_CHARACTERS = 100_000
MAX_BRACKETS = 500

# Blank lines may precede the opening fence if a key follows it.
_OPENING_FENCE = re.compile(r"(---+|\+\+\+)[ \t]*\n|\s+(---+|\+\+\+)[ \t]*\n(?=\s*[\w-]+ *[:=])")
# A comment or a template's command above front matter makes it ordinary text.
_PREAMBLE = re.compile(r"(?:\s*+(?>%%.*?%%|<!--.*?-->|<%.*?%>))++\s*+", re.S)
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0"), False
)
_ISO_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[Tt ,].*)?")
_DATE_FORMATS = ("%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y")
_NULLS = ("", "~", "null")
# The value of each key that makes a note private.
_PRIVATE_VALUE_BY_KEY = {"draft": True, "private": True, "publish": False, "published": False, "dg-publish": False}
# Quartz would encrypt such a note, and Excalidraw keeps a drawing in one, erased parts included.
_PRIVATE_KEYS = ("password", "excalidraw-plugin")
_OPT_IN_KEYS = ("publish", "dg-publish")

# A key's value as text or as a list of texts, or None for anything else, and its location.
_LocatedValue = tuple[str | list[tuple[str, SourceLocation]] | None, SourceLocation]


class FrontMatter(Struct, frozen=True):
    """A note's metadata. Its body starts at `body_offset`. `is_opted_in` is true if it sets a publish key."""

    body_offset: int = 0
    is_private: bool = False
    problems: tuple[Problem, ...] = ()
    title: str = ""
    description: str = ""
    date: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[tuple[str, SourceLocation], ...] = ()
    is_unlisted: bool = False
    permalink: tuple[str, SourceLocation] | None = None
    is_opted_in: bool = False


class _FrontMatterError(ProblemError):
    def __init__(self, message: str, location: SourceLocation, hint: str = "") -> None:
        super().__init__(Problem("bad-front-matter", message, location, hint))


def read_front_matter(text: str) -> FrontMatter:
    """Parse the start of `text`: YAML between `---` lines, or TOML between `+++` lines."""
    opening = _OPENING_FENCE.match(text)
    if not opening:
        return _check_misplaced_front_matter(text)
    first_line = text.count("\n", 0, opening.end()) + 1
    is_toml = "+" in opening[0]
    closing_fence = re.compile(r"^\+\+\+[ \t]*$\n?" if is_toml else r"^(---+|\.\.\.)[ \t]*$\n?", re.MULTILINE)
    try:
        closing_match = closing_fence.search(text, opening.end())
        if not closing_match:
            raise _FrontMatterError(
                "the front matter is never closed", SourceLocation(line=first_line - 1), "end it with a line of ---"
            )
        source = text[opening.end() : closing_match.start()]
        if len(source) > MAX_CHARACTERS or source.count("[") + source.count("{") > MAX_BRACKETS or "- " * 50 in source:
            raise _FrontMatterError(
                "the front matter is too long or too deeply nested", SourceLocation(line=first_line)
            )
        pairs = _parse_toml_pairs(source, first_line) if is_toml else _parse_yaml_pairs(source, first_line)
        if _is_private(pairs):
            return FrontMatter(is_private=True)
    except _FrontMatterError as error:
        return FrontMatter(is_private=True, problems=(error.problem,))
    front_matter = _extract_metadata(dict(pairs), closing_match.end())
    return replace(
        front_matter, is_opted_in=any(_parse_boolean(value) for key, (value, _) in pairs if key in _OPT_IN_KEYS)
    )


def _parse_boolean(value: object) -> bool | None:
    """Return the boolean that `value` spells in YAML, or None for any other value."""
    return _BOOLEANS.get(value.strip().lower()) if isinstance(value, str) else None


def _check_misplaced_front_matter(text: str) -> FrontMatter:
    """Return empty front matter, which is private if `text` has private front matter below a leading comment."""
    preamble = _PREAMBLE.match(text)
    front_matter = read_front_matter(text[preamble.end() :]) if preamble else FrontMatter()
    return FrontMatter(is_private=front_matter.is_private and not front_matter.problems)


def _parse_yaml_pairs(source: str, first_line: int) -> list[tuple[str, _LocatedValue]]:
    def locate_mark(mark: Any, length: int = 0) -> SourceLocation:
        return SourceLocation(line=first_line + mark.line, column=mark.column + 1, length=length)

    def convert_node(node: yaml.Node) -> _LocatedValue:
        if isinstance(node, yaml.ScalarNode):
            text = "" if not node.style and node.value in _NULLS else node.value
            return text, locate_mark(node.start_mark, len(text))
        if isinstance(node, yaml.SequenceNode) and all(isinstance(item, yaml.ScalarNode) for item in node.value):
            items = [(item.value, locate_mark(item.start_mark, len(item.value))) for item in node.value]
            return items, locate_mark(node.start_mark)
        return None, locate_mark(node.start_mark)

    try:
        # The base loader keeps `no`, `010` and `2301.10000` as text.
        document = yaml.compose(source, Loader=yaml.CBaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or "it holds a control character"
        hint = "put quotes around a value that holds a colon or starts with a symbol, and indent with spaces"
        raise _FrontMatterError(
            f"the front matter is not YAML: {reason}",
            locate_mark(mark) if mark else SourceLocation(line=first_line),
            hint,
        ) from None
    if document is None:
        return []
    if not isinstance(document, yaml.MappingNode):
        hint = "write `key: value`, with a space after the colon; for a rule at the top of a note, use ***"
        raise _FrontMatterError(
            "the front matter is not a list of keys and values", SourceLocation(line=first_line), hint
        )
    return [
        (key.value.strip().lower(), convert_node(node)) for key, node in document.value if isinstance(key.value, str)
    ]


def _parse_toml_pairs(source: str, first_line: int) -> list[tuple[str, _LocatedValue]]:
    start = SourceLocation(line=first_line)
    problems: list[Problem] = []
    table = parse_toml(source, problems)
    if table is None or problems:
        problem = problems[0].resolve_location(start)
        raise _FrontMatterError(f"the front matter is not TOML: {problem.message}", problem.location, problem.hint)
    return [
        (key.lower(), ([(str(item), start) for item in value] if isinstance(value, list) else str(value), start))
        for key, value in table.items()
        if not isinstance(value, dict)
    ]


def _is_private(pairs: list[tuple[str, _LocatedValue]]) -> bool:
    """Return whether `pairs` make the note private. Raise `_FrontMatterError` if that is ambiguous."""
    is_private = False
    for key, (value, location) in pairs:
        flag = _parse_boolean(value)
        if key in ("draft", "publish") and value == "":
            # Obsidian writes an empty value for a checkbox that was never set.
            is_private = True
        elif key in ("draft", "publish") and flag is None:
            raise _FrontMatterError(
                f"`{key}` is neither true nor false", location, f"write `{key}: true` or `{key}: false`"
            )
        if key in _PRIVATE_VALUE_BY_KEY:
            is_private |= flag is _PRIVATE_VALUE_BY_KEY[key]
        elif key in _PRIVATE_KEYS:
            is_private |= value != ""
        elif flag is not None:
            intended_key = "draft" if flag else "publish"
            if (
                key[:1] == intended_key[0]
                and abs(len(key) - len(intended_key)) < 2
                and (hint := suggest_closest_name(key, [intended_key]))
            ):
                raise _FrontMatterError(f"`{key}` may be meant to keep this note private", location, hint)
        elif isinstance(value, str) and (merged_key := re.search(r" (draft *: *true|publish *: *false)$", value, re.I)):
            raise _FrontMatterError(
                f"`{merged_key[1]}` is read as part of `{key}`", location, "give it a line of its own, unindented"
            )
    return is_private


def _extract_metadata(values: dict[str, _LocatedValue], body_offset: int) -> FrontMatter:
    problems: list[Problem] = []

    def normalize_text(raw_text: str, location: SourceLocation) -> str:
        if "%%" in raw_text or "<!--" in raw_text:
            source = parse_without_comments(raw_text, has_blocks=False)[0]
            problems.extend(replace(problem, location=location) for problem in source.problems)
            raw_text = source.text
        return " ".join(raw_text.split())

    def read_text(key: str) -> str:
        value, location = values.get(key, ("", SourceLocation()))
        if isinstance(value, str):
            return normalize_text(value, location)
        problems.append(Problem("bad-metadata", f"`{key}` is not text", location, "put quotes around it"))
        return ""

    def read_items(key: str, singular_key: str, separator: str) -> list[tuple[str, SourceLocation]]:
        value, location = values.get(key) or values.get(singular_key) or ("", SourceLocation())
        if value is None:
            problems.append(
                Problem("bad-metadata", f"`{key}` is not a list of names", location, "put quotes around each")
            )
        if isinstance(value, str):
            value = [(part, location) for part in re.split(separator, normalize_text(value, location))]
        return [
            (name, item_location)
            for raw_text, item_location in value or []
            if (name := normalize_text(raw_text, item_location)) not in _NULLS
        ]

    date_text = read_text("date")
    date = _parse_date(date_text)
    if date_text and not date:
        problems.append(Problem("bad-metadata", f'"{date_text}" is not a date', values["date"][1], "write YYYY-MM-DD"))
    unlisted_flag = _BOOLEANS.get(read_text("unlisted").lower() or "false")
    if unlisted_flag is None:
        message = "`unlisted` is neither true nor false, so the note is unlisted"
        problems.append(Problem("bad-metadata", message, values["unlisted"][1]))
    tags = tuple(filter(None, (name.lstrip("#") for name, _ in read_items("tags", "tag", r",|\s+#"))))
    aliases, title, description = (
        tuple(read_items("aliases", "alias", ",")),
        read_text("title"),
        read_text("description"),
    )
    permalink = (path, values["permalink"][1]) if (path := read_text("permalink")) else None
    is_unlisted = unlisted_flag is not False
    return FrontMatter(
        body_offset, False, tuple(problems), title, description, date, tags, aliases, is_unlisted, permalink
    )


def _parse_date(text: str) -> str:
    """Return the date `text` in ISO format, or "" if it is not a date."""
    iso_match = _ISO_DATE.fullmatch(text)
    with suppress(ValueError):
        if iso_match:
            return datetime(int(iso_match[1]), int(iso_match[2]), int(iso_match[3])).date().isoformat()
    for date_format in _DATE_FORMATS if text else ():
        with suppress(ValueError):
            return datetime.strptime(text, date_format).date().isoformat()
    return ""
