"""The grammar of the dialect: ordered lists of markdown-it rules, and the functions that parse a text with them."""

import re
from typing import Any

from markdown_it import rules_block, rules_inline
from markdown_it.token import Token

from encyclopedia.markdown.fast_paths import is_single_line_paragraph
from encyclopedia.markdown.markdown_it_internals import (
    BlockRule,
    BlockTokenizer,
    DialectParser,
    InlineRule,
    InlineTokenizer,
    create_block_state,
)
from encyclopedia.markdown.rules import (
    autolink,
    bibliographic_citation,
    callout,
    code,
    comment,
    emphasis,
    footnote,
    heading,
    highlight,
    html,
    link,
    literal,
    macro_definition,
    math,
    paragraph,
    quote,
    simple_list,
    table,
    tag,
    wikilink,
)
from encyclopedia.markdown.source_map import InlineSource

ParserEnvironment = dict[str, Any]
"""The state that the rules share for one text. Only the first two keys are always present.

closed_tags                 lowercase names of the HTML elements that have an end tag in the text
in_html                     whether the inline text being parsed is an HTML block
allows_citations            whether the inline text being parsed may have bibliographic citations
macros                      the project's TeX macros
allow_inline_footnotes      whether `^[text]` is a footnote
footnote_labels             case-folded labels of the footnote definitions
references                  markdown-it's link reference definitions
total_url_length            total length of the URLs and titles of the links parsed so far
references_dropped          set once that total exceeds `MAX_TOTAL_URL_LENGTH`
nesting_limit_offset        offset of the first block nested deeper than `MAX_NESTING`
has_odd_display_delimiters  whether the text has an odd number of `$$`
quote_scan_line             index of the current quote's first line that has not been searched for a display
"""

_PARAGRAPHS = ("paragraph", "reference")
_ALL_BUT_LISTS = (*_PARAGRAPHS, "quote")
_ALL_BLOCKS = (*_ALL_BUT_LISTS, "list")
# A table can start with any character, so it is tried before `_BLOCK_RULES`. A paragraph is the fallback.
_TABLE_RULE = BlockRule(table.parse_gfm_table, "", interrupts=_PARAGRAPHS)
_BLOCK_RULES = [
    BlockRule(code.parse_code_fence, "`~", interrupts=_ALL_BLOCKS),
    BlockRule(math.parse_display_math, "$\\", interrupts=_ALL_BLOCKS),
    BlockRule(macro_definition.parse_macro_definition, "\\%", interrupts=_ALL_BLOCKS),
    BlockRule(quote.parse_quote, ">", interrupts=_ALL_BLOCKS),
    # markdown-it consults the "blockquote" rules, and this one consults the "quote" rules.
    BlockRule(quote.is_quote_terminator, "", interrupts=("blockquote",)),
    BlockRule(simple_list.parse_simple_list, "-*"),
    BlockRule(rules_block.hr, "-*_", interrupts=_ALL_BLOCKS),
    BlockRule(rules_block.list_block, "-*+0123456789", interrupts=_ALL_BUT_LISTS),
    BlockRule(callout.parse_callout_title, "["),
    BlockRule(footnote.parse_footnote_definition, "[", interrupts=_PARAGRAPHS),
    BlockRule(rules_block.reference, "["),
    BlockRule(html.parse_html_block, "<", interrupts=_ALL_BUT_LISTS),
    BlockRule(heading.parse_heading, "#", interrupts=_ALL_BUT_LISTS),
]
_INLINE_RULES = [
    InlineRule(comment.parse_residual_comment, "%<"),
    InlineRule(math.parse_inline_math, "$\\"),
    InlineRule(math.parse_equation_reference, "\\"),
    InlineRule(rules_inline.newline, "\n"),
    InlineRule(bibliographic_citation.parse_latex_citation, "\\"),
    InlineRule(rules_inline.escape, "\\"),
    InlineRule(bibliographic_citation.parse_citation_role, "`"),
    InlineRule(code.parse_code_span, "`"),
    InlineRule(rules_inline.strikethrough.tokenize, "~"),
    InlineRule(emphasis.parse_emphasis, "*"),
    InlineRule(rules_inline.emphasis.tokenize, "_"),
    InlineRule(highlight.parse_highlight_delimiters, "="),
    InlineRule(wikilink.parse_wikilink, "[!"),
    InlineRule(footnote.parse_footnote_reference, "["),
    InlineRule(footnote.parse_inline_footnote, "^"),
    InlineRule(link.parse_link, "["),
    InlineRule(bibliographic_citation.parse_bracketed_citation, "["),
    InlineRule(link.parse_image, "!"),
    InlineRule(autolink.parse_bracketed_autolink, "<"),
    InlineRule(autolink.parse_extended_autolink, ":.@"),
    InlineRule(bibliographic_citation.parse_bare_key, "@"),
    InlineRule(html.parse_html_tag, "<"),
    InlineRule(rules_inline.entity, "&"),
    InlineRule(tag.parse_hashtag, "#"),
    InlineRule(literal.parse_literal, "$<>&]"),
]
# An HTML block is not Markdown, so only syntax that is unambiguous in its text applies there.
_HTML_BLOCK_RULES = {
    comment.parse_residual_comment,
    math.parse_inline_math,
    wikilink.parse_wikilink,
    html.parse_html_tag,
    rules_inline.entity,
}
_INLINE_POSTPROCESSORS = [
    rules_inline.link_pairs,
    rules_inline.strikethrough.postProcess,
    rules_inline.emphasis.postProcess,
    highlight.convert_highlight_pairs,
    emphasis.mark_nonportable_emphasis,
]

_BLOCK_TOKENIZER = BlockTokenizer(_TABLE_RULE, _BLOCK_RULES, paragraph.parse_paragraph)
_PARSER = DialectParser(_BLOCK_TOKENIZER, InlineTokenizer(_INLINE_RULES, _HTML_BLOCK_RULES, _INLINE_POSTPROCESSORS))


def create_parser_environment(text: str) -> ParserEnvironment:
    """Return the initial environment for parsing `text`."""
    closed_tags = {name.lower() for name in re.findall(r"</([a-zA-Z][a-zA-Z0-9]*)", text)} if "</" in text else set()
    return {"closed_tags": closed_tags, "in_html": False}


def parse_blocks(text: str, env: ParserEnvironment) -> tuple[list[Token], list[int]]:
    """Return the block tokens of `text`, and the start offset of each of its lines."""
    line = text.removesuffix("\n")
    if is_single_line_paragraph(line, _BLOCK_TOKENIZER.rules_by_character):
        inline_source = InlineSource(line.rstrip(" \t"), 0)
        return [Token("paragraph_open", "", 0, map=[0, 1], meta={"inline_source": inline_source})], [0, len(line) + 1]
    state, line_offsets = create_block_state(text, _PARSER, env)
    _BLOCK_TOKENIZER.tokenize(state, 0, state.lineMax)
    return state.tokens, line_offsets


def parse_inline(
    text: str, env: ParserEnvironment, *, in_html: bool = False, allows_citations: bool = False
) -> list[Token]:
    """Return the inline tokens of `text`. `in_html` says that `text` is an HTML block.

    Without `allows_citations`, a bibliographic citation is parsed as ordinary Markdown.
    """
    env["in_html"], env["allows_citations"] = in_html, allows_citations
    return _PARSER.inline.parse(text, _PARSER, env, [])
