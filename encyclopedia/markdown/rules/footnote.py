"""Footnotes: `[^label]` with its definition, and Obsidian's inline `^[text]`."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
lazy from mdit_py_plugins.footnote.index import footnote_def

from encyclopedia.markdown.rules.tokens import emit_inline_token, get_unindented_line

_REFERENCE = re.compile(r"\[\^([^\s\[\]]+)\]")


def parse_footnote_definition(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    text = get_unindented_line(state, line)
    match = _REFERENCE.match(text)
    if not match or not text.startswith(":", match.end()):
        return False
    token_count = len(state.tokens)
    matched = footnote_def(state, line, end_line, silent)
    if matched and not silent:
        state.tokens[token_count].meta["offset"] = state.eMarks[line] - len(text)
        state.env.setdefault("footnote_labels", set()).add(match[1].casefold())
    return matched


def parse_footnote_reference(state: StateInline, silent: bool) -> bool:
    match = _REFERENCE.match(state.src, state.pos, state.posMax)
    if not match or match[1].casefold() not in state.env.get("footnote_labels", ()):
        return False
    return emit_inline_token(state, silent, "footnote", match.end(), match[1])


def parse_inline_footnote(state: StateInline, silent: bool) -> bool:
    # Finding the closing bracket takes a nested scan, which a scan for a link's label (`silent`) does not need.
    if silent or state.linkLevel or not state.env.get("allow_inline_footnotes"):
        return False
    label_end = state.md.helpers.parseLinkLabel(state, state.pos + 1)
    text = state.src[state.pos + 2 : label_end] if label_end > 0 else ""
    return bool(text.strip()) and emit_inline_token(state, silent, "inline_footnote", label_end + 1, text)
