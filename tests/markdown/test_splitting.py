"""Splitting table rows into cells, and extracting the first sentence of a text."""

import random

import pytest

from encyclopedia.markdown.splitting import extract_first_sentence, is_delimiter_row, split_row


@pytest.mark.parametrize(
    ("line", "column_count", "cells"),
    [
        ("a | b", 0, ["a", "b"]),
        ("|| a ||", 0, ["", "a", ""]),
        (r"| $P(a | b)$ | `c|d` | [[e|f]] | g\|h |", 0, ["$P(a | b)$", "`c|d`", "[[e|f]]", r"g\|h"]),
        ("| $5 | $6 |", 0, ["$5", "$6"]),
        ("|$5|$6|", 0, ["$5", "$6"]),
        ("| 5$ | $5 | 6$ |", 0, ["5$", "$5", "6$"]),
        ("| cost ($) | gain ($) |", 0, ["cost ($)", "gain ($)"]),
        ("| ` | tick | ` |", 3, ["`", "tick", "`"]),
        ("| the ratio a|b | c |", 2, ["the ratio a|b", "c"]),
        ("| $a|b$ | c |", 3, ["$a|b$", "c"]),
    ],
)
def test_row_splits_at_pipes_outside_spans(line, column_count, cells):
    assert split_row(line, column_count) == cells


def test_delimiter_rows_are_recognized():
    assert all(map(is_delimiter_row, ["|-|", " :-: | --: ", "| --- | :-- |"]))
    assert not any(map(is_delimiter_row, ["---", "| a |", "| - | |", "|", ""]))


def test_joined_cells_round_trip():
    rng = random.Random(4)
    atoms = [
        "word",
        "$5",
        "$a|b$",
        r"$\|w\|$",
        "$|x|$",
        "`a|b`",
        "``a`|``",
        "[[a|b]]",
        r"a\|b",
        r"\(a|b\)",
        "é",
        "**b**",
    ]
    for _ in range(2000):
        cells = [" ".join(rng.choices(atoms, k=rng.randint(1, 3))) for _ in range(rng.randint(2, 5))]
        line = rng.choice(["| {} |", "{}", "  | {}"]).format(" | ".join(cells))
        assert split_row(line) == split_row(line, len(cells)) == cells, line


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("One. Two.", "One."),
        ("No stop", "No stop"),
        ("It is 0.5, e.g. Fig. 2 vs. Eq. 3. Next.", "It is 0.5, e.g. Fig. 2 vs. Eq. 3."),
        ("See $a. B$, `c. D` and [e. F](g. H). Next.", "See $a. B$, `c. D` and [e. F](g. H)."),
        ("**Bold *claim. More* here.** Next.", "**Bold *claim.***"),
        ("**Whole.** Next *one*.", "**Whole.**"),
        ("a_b and 2 * 3. Next_one *x*.", "a_b and 2 * 3."),
        ("第一。第二。", "第一。"),
    ],
)
def test_first_sentence_is_extracted_with_emphasis_closed(text, sentence):
    assert extract_first_sentence(text) == sentence
