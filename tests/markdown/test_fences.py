"""Fenced code is detected in raw text as markdown-it detects it."""

import random
import re

from markdown_it import MarkdownIt

from encyclopedia.markdown.fences import build_fence_pattern, find_fenced_blocks, find_fenced_line_indexes


def test_fenced_lines_match_stock_parser():
    rng = random.Random(9)
    parser = MarkdownIt()
    candidates = ["a", "", "```", "````", "  ``` ", "```py", "```a```", "```~", "``", "~~~", "~~~~", "~~~ `a`", "~~~`"]
    for _ in range(1000):
        lines = [*rng.choices(candidates, k=rng.randint(1, 8)), "z"]
        fences = [token for token in parser.parse("\n".join(lines)) if token.type == "fence"]
        assert find_fenced_line_indexes(lines) == {index for fence in fences for index in range(*fence.map)}, lines


def test_unclosed_block_is_skipped_if_closed_is_required():
    text = "~~~\n```\na\n```\nb"
    assert list(find_fenced_blocks(text)) == [(0, len(text))]
    assert list(find_fenced_blocks(text, require_closed=True)) == [(4, 13)]


def test_quoted_block_is_matched_only_on_request():
    text = "> ```\n> a\n> ```\nb"
    assert re.search(build_fence_pattern(in_quotes=True), text, re.M)[0] == text.removesuffix("\nb")
    assert not list(find_fenced_blocks(text))
