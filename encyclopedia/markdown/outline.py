"""List the leaf blocks of a chapter or a record, using the dialect's parser but no renderer."""

from collections.abc import Iterator

from markdown_it.token import Token

from encyclopedia.diagnostics import Problem
from encyclopedia.markdown.comments import parse_without_comments
from encyclopedia.markdown.inline_tokens import extract_plain_text
from encyclopedia.markdown.parser import ParserEnvironment
from encyclopedia.markdown.rules.tokens import get_token_span
from encyclopedia.markdown.source_map import InlineSource, MappedSource
from encyclopedia.markdown.spans import DISPLAY_OPENER, match_formula, scan_verbatim_spans
from encyclopedia.model.markup import Block
from encyclopedia.model.project import Macros

_OBJECT_REPLACEMENT_CHARACTER = "\ufffc"


def parse_outline(text: str, macros: Macros = ()) -> tuple[Block, ...]:
    """Return the blocks of `text` in order, without comments. A display inside a paragraph splits the paragraph."""
    return parse_outline_with_problems(text, macros)[0]


def parse_outline_with_problems(text: str, macros: Macros = ()) -> tuple[tuple[Block, ...], list[Problem]]:
    """Return the blocks of `text`, and a problem for each comment that hides the rest of it."""
    source, tokens, line_offsets, env = parse_without_comments(text)
    problems = list(source.problems)
    env["allow_inline_footnotes"] = True
    env["macros"] = macros
    return tuple(
        block for token in tokens for block in _convert_token_to_blocks(token, source, line_offsets, env)
    ), problems


def _convert_token_to_blocks(
    token: Token, source: MappedSource, line_offsets: list[int], env: ParserEnvironment
) -> Iterator[Block]:
    meta = token.meta
    if token.type in ("paragraph_open", "callout_title", "html_block", "simple_list"):
        for inline_source in meta.get("inline_sources") or [meta["inline_source"]]:
            yield from _split_paragraph_at_displays(inline_source, source, env)
    elif token.type == "table":
        for row_index, row in enumerate(meta["rows"]):
            line = source.get_original_position(row.start)[0]
            yield Block("row" if row_index else "header", line, line, cells=tuple(row.cells))
    elif token.type in ("heading", "display", "fence", "code_block"):
        start_line, end_line = get_token_span(token)
        line, last_line = (
            source.get_original_position(line_offsets[start_line])[0],
            source.get_original_position(max(line_offsets[end_line] - 2, line_offsets[end_line - 1]))[0],
        )
        if token.type == "heading":
            yield Block("heading", line, last_line, extract_plain_text(meta["inline_source"].text, env), meta["level"])
        elif token.type == "display":
            yield Block(
                "display",
                line,
                last_line,
                meta["inline_source"].text[meta["formula"].content_start : meta["formula"].content_end].strip(),
            )
        elif token.info.strip() == "math":
            yield Block("display", line, last_line, token.content.strip())
        else:
            yield Block("code", line, last_line)


def _split_paragraph_at_displays(
    inline_source: InlineSource, source: MappedSource, env: ParserEnvironment
) -> Iterator[Block]:
    text, offset = inline_source.text, 0

    def get_line_range(start: int, end: int) -> tuple[int, int]:
        return source.get_original_position(inline_source.get_document_offset(start))[0], source.get_original_position(
            inline_source.get_document_offset(end - 1)
        )[0]

    def iterate_text_blocks(start: int, end: int) -> Iterator[Block]:
        part = text[start:end]
        if plain_text := extract_plain_text(part, env, placeholder=_OBJECT_REPLACEMENT_CHARACTER):
            yield Block("paragraph", *get_line_range(end - len(part.lstrip()), start + len(part.rstrip())), plain_text)

    for kind, start, end in scan_verbatim_spans(text, 0, len(text)) if DISPLAY_OPENER.search(text) else ():
        if kind == "math" and (formula := match_formula(text, start, len(text))) and formula.is_display:
            yield from iterate_text_blocks(offset, start)
            yield Block(
                "display", *get_line_range(start, end), text[formula.content_start : formula.content_end].strip()
            )
            offset = end
    yield from iterate_text_blocks(offset, len(text))
