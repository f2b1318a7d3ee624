"""The indexer and the browser agree on which letters are split into bigrams."""

import re
from pathlib import Path
from unicodedata import category

from encyclopedia.model.unspaced_scripts import BIGRAM_RANGES

SEARCH_SCRIPT = Path(__file__).parent.parent / "templates/static/search-engine.js"


def collect_letters(code_point_ranges):
    code_points = (point for first, last in code_point_ranges for point in range(first, last + 1))
    return {point for point in code_points if category(chr(point))[0] in "LNM"}


def test_search_script_lists_the_same_letters_as_the_indexer():
    (character_class,) = re.findall(r"\[\\u0e00[^]]*\]", SEARCH_SCRIPT.read_text(encoding="utf-8"))
    bounds = re.findall(r"\\u\{?(\w+)\}?-\\u\{?(\w+)", character_class)
    script_letters = collect_letters((int(first, 16), int(last, 16)) for first, last in bounds)
    assert script_letters == collect_letters((ord(first), ord(last)) for first, last in BIGRAM_RANGES)
