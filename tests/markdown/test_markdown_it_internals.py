"""The replaced tokenizer loops agree with stock markdown-it on seeded CommonMark input."""

import random
import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from encyclopedia.markdown.markdown_it_internals import create_block_state

STOCK_PARSER = MarkdownIt()


def generate_sources(atoms, seed):
    rng = random.Random(seed)
    return ["x" + "".join(rng.choices(atoms, k=rng.randint(1, 12))) for _ in range(1500)]


def normalize_html(html):
    """Remove whitespace, and the attributes that only the dialect's renderer adds."""
    return "".join(re.sub(r' (?:id|class|tabindex)="[^"]*"| /(?=>)', "", html).split())


def test_commonmark_html_matches_stock_parser(render):
    atoms = ["a", "b c", " ", "*", "**", "_", "&amp;", r"\*", "[l](http://u)", "  \n", "\n", "\n\n"]
    atoms += ["\n- ", "\n1. ", "\n> ", "\n  ", "\n    ", "\n\t", "\n## ", "\n---\n", "\n```\n"]
    for source in generate_sources(atoms, seed=6):
        assert normalize_html(render(source).html) == normalize_html(STOCK_PARSER.render(source)), source


def test_link_labels_match_stock_parser(render):
    """Finding the end of a link label is the only use of `skipToken`."""
    atoms = ["a", " ", " [", " [", "](http://u) ", "](http://u) ", "] ", "*", "`", " `]` ", r"\]", "&amp;", "[r] "]
    for source in generate_sources(atoms, seed=7):
        source += "\n\n[r]: http://r"
        if "[[" not in source and not re.search(r"\[[ ]*\]\(", source):  # Wikilinks and empty labels are extensions.
            # The dialect links a bare URL, so the stock parser's unlinked ones are compared without that link.
            actual = render(source).html.replace('<a href="http://u">http://u</a>', "http://u")
            assert normalize_html(actual) == normalize_html(STOCK_PARSER.render(source)), source


def test_line_tables_match_stock_block_state():
    for source in generate_sources(["a", "é", " ", "    ", "\t", "\n", "\n", "\n\n", "\x0c", "\xa0"], seed=8):
        actual, expected = create_block_state(source, STOCK_PARSER, {})[0], StateBlock(source, STOCK_PARSER, {}, [])
        assert vars(actual) == vars(expected), repr(source)
