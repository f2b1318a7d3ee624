"""Write the script that links the terms on a page of the published book. It contains its data, and requests nothing.

The script is ASCII, because a browser decodes it in the encoding of the book's page if the server names none.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
lazy import json

from encyclopedia.markdown.links import build_relative_url
from encyclopedia.model.list_views import PageListRow
from encyclopedia.model.unspaced_scripts import UNSPACED_RANGES
lazy from encyclopedia.model.english_number import inflect_phrase, is_english_language
lazy from encyclopedia.model.word_forms import parse_names

_SOURCE_FILES = ("matcher.js", "preview.js", "linker.js")


def read_script_sources() -> list[bytes]:
    """Return the code of the script."""
    return [Path(__file__).with_name(name).read_bytes() for name in _SOURCE_FILES]


def render_entry_lines(rows: Iterable[PageListRow], aliases: Mapping[str, Sequence[str]], language: str) -> bytes:
    """Return one line of the script's data for each entry in `rows`. `aliases` are by entry id."""
    lines, is_english = [], is_english_language(language)
    for row in rows:
        entry_id, title = row.link.address, row.link.title
        forms = _list_forms_by_priority(title, aliases.get(entry_id, ()), is_english)
        lines.append(f"{_encode_literal([build_relative_url('', entry_id, '.html'), title, row.summary, *forms])},\n")
    return "".join(lines).encode()


def render_script(sources: Iterable[bytes], site_url: str, entry_lines: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the chunks of the script, given its `sources` and the batches of lines from `render_entry_lines`."""
    unspaced_ranges = _encode_literal("".join(f"{first}-{last}" for first, last in UNSPACED_RANGES))
    yield f'(() => {{\n"use strict";\nconst unspacedRanges = {unspaced_ranges};\n'.encode()
    for source in sources:
        yield b"".join(line.lstrip(b" ") for line in source.splitlines(True) if not line.lstrip().startswith(b"//"))
    yield b"linkPage(document.currentScript, [\n"
    yield from entry_lines
    yield f"], {_encode_literal(site_url)});\n}})();\n".encode()


def _list_forms_by_priority(title: str, aliases: Sequence[str], is_english: bool) -> list[list[str]]:
    """Return the forms of `title`, those of `aliases`, those without a parenthesis, and the inflections of them all.

    Where entries share a form, the browser selects among them by this priority, so no entry's line depends on another.
    """
    title_forms, unqualified_title_forms = parse_names([title])
    alias_forms, unqualified_alias_forms = parse_names(aliases)
    groups = [title_forms, alias_forms, unqualified_title_forms | unqualified_alias_forms]
    if is_english:
        groups.append({other for group in groups for form in group for other in inflect_phrase(form)})
    return [sorted(group.difference(*groups[:index])) for index, group in enumerate(groups)]


def _encode_literal(value: object) -> str:
    """Return `value` as an ASCII JavaScript literal, which is also safe inside a <script> element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
