"""Selection of ledger rows by key, and classification of their Class cells."""

import random

import pytest

from encyclopedia.markdown.row_index import RowIndex
from encyclopedia.read.records.ledger import classify_cells, read_ledger

HEADER = "| ID | Claim | Class |\n|---|---|---|\n"
FAILURES = "Failures and corrections"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("`[proved]`", "supporting"),
        ("Proved", "supporting"),
        ("**`[replicated]`** ✅", "supporting"),
        ("`[proved]`, `[demonstrated]`", "supporting"),
        ("`[demonstrated]` ⚠", "qualified"),
        ("`[predicted]` target → **HIT**", "qualified"),
        ("`[exploratory]`, dismissed by none", "qualified"),
        ("[proved] counterexample found", "qualified"),
        ("[proved] 反例あり", "qualified"),
        ("[demonstrated] (negative control included)", "qualified"),
        ("[demonstrated], and never fails", "qualified"),
        ("[proved], NOT REFUTED", "qualified"),
        ("Proved wrong", "qualified"),
        ("not `[proved]`", "qualified"),
        ("`[proved]`?", "qualified"),
        ("~~`[proved]`~~", "qualified"),
        ("<del>`[proved]`</del>", "qualified"),
        ("~~[refuted]~~ [proved]", "qualified"),
        ("`[proved]` → `[superseded]`", "qualified"),
        ("`[refuted-as-sealed]`", "refuted"),
        ("Refuted by run 7", "refuted"),
        ("[refuted] For a hit and a miss, it is proved to fall.", "refuted"),
        ("~~[proved]~~ [refuted]", "refuted"),
        ("`[void]`", "refuted"),
        ("`[witness]`", "refuted"),
        ("`[revised]`", "refuted"),
        ("❌", "refuted"),
        ("`[predicted]` **MISS (1) → HIT (2)**", "mixed"),
        ("P1 `[demonstrated]` · P2 `[refuted]`", "mixed"),
        ("`[predicted]` → honest negative", "mixed"),
        ("`[predicted]` **NOT CONFIRMED**", "mixed"),
        ("[missed] in run 1 → [demonstrated] in run 2", "mixed"),
        ("`[unproved]`", "unclassified"),
        ("not [refuted]", "unclassified"),
        ("[refuted]?", "unclassified"),
        ("[mission]", "unclassified"),
        ("", "unclassified"),
    ],
)
def test_state_depends_on_the_entire_class_cell(cell, expected):
    assert classify_cells(cell) == expected


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("", "supporting"),
        ("—", "supporting"),
        ("✅", "supporting"),
        ("retracted", "mixed"),
        ("PASS, 1 FAIL", "qualified"),
    ],
)
def test_status_column_is_part_of_the_class(status, expected):
    (row,) = read_ledger(f"| ID | Claim | Class | Status |\n|---|---|---|---|\n| A | a | [proved] | {status} |\n")
    assert row.state == expected
    assert (("Status", status) in row.details) == (status not in ("", "—"))


def test_supporting_class_under_refuted_claim_heading_is_mixed():
    (row,) = read_ledger(HEADER.replace("Claim", "Refuted claim") + "| A | a | [demonstrated] |\n")
    assert (row.state, row.details[-1]) == ("mixed", ("Column", "Refuted claim"))


def test_long_status_is_omitted_only_where_it_cannot_qualify_support():
    rows = "".join(f"| A | a | {cell} | Rerun. {'More. ' * 40}|\n" for cell in ("[refuted]", "[proved]"))
    refuted, qualified = read_ledger(f"| ID | Claim | Class | Status |\n|---|---|---|---|\n{rows}")
    assert refuted.details == (("Class", "[refuted]"),) and qualified.details[1][1].count("More.") == 40


def test_claim_is_complete_or_marked_as_truncated():
    rows = read_ledger(HEADER + f"| A | It holds. Only on Mondays. | x |\n| B | It holds. {'More. ' * 200}| x |\n")
    assert [row.claim for row in rows] == ["It holds. Only on Mondays.", r"It holds. \[…\]"]


@pytest.mark.parametrize(
    ("key", "expected_keys"),
    [
        ("A-1", ["A-1", "A-1/A-2 jointly"]),
        ("A-2", ["A-2 (left)", "A-2 (right)", "A-1/A-2 jointly"]),
        ("A-2 (le", []),
        ("A-2 (left", ["A-2 (left)"]),
        ("B", ["B"]),
        ("**B-x**", ["B-x"]),
        ("A", []),
    ],
)
def test_key_selects_matching_rows(key, expected_keys):
    keys = ["A-1", "A-10", "**A-2** (left)", "A-2 (right)", "A-1/A-2 jointly", "`B`", "B‑x", "B-x-again"]
    ledger = RowIndex(
        (row.key, row) for row in read_ledger(HEADER + "".join(f"| {row_key} | c | `[proved]` |\n" for row_key in keys))
    )
    assert [row.key for row in ledger.find_rows(key)] == expected_keys


def test_failed_rows_must_name_the_entry_and_are_counted_once(book_project):
    book_project.write_lift_entry('ledger = ["C-1", "C-2", "C-10"]')
    page = book_project.build_and_read_page("lift")
    failures, see_also = page.sections[FAILURES], page.sections["See also"]
    assert "C-10 Mixed result" in failures and "Lift never falls." in failures and "MISS" in failures
    assert "1 cited claim that failed, wholly or in part, does not" in failures and "Prices fall." not in failures
    assert "C-1 stated as proved" in page.sections["Ledger"] and page.text.count("Lift never falls.") == 1
    assert "(second half) Refuted claim" in see_also and "Prices fall." in see_also and "first half" in see_also
    assert "1 related claim is recorded as supported. 1 related claim had a mixed result." in page.text
    assert "2 cited claims do not mention this entry, and 1 of them failed" in page.text
    assert "No correction is recorded" in page.text and "good" not in page.html
    assert book_project.get_page_status("lift")["ledger"] == [
        {"key": "C-1", "state": "supporting"},
        {"key": "C-10", "state": "mixed"},
    ]
    assert f"https://github.com/someone/text/blob/{book_project.head_commit}/LEDGER.md?plain=1#L7" in page.list_links()
    assert f"https://github.com/someone/text/blob/{book_project.head_commit}/runs/log.txt" in page.list_links()
    assert book_project.find_output_files_containing("walrus") == [] and book_project.find_broken_links() == []


def test_unknown_class_is_a_warning_and_shown_as_unclassified(book_project):
    book_project.write_lift_entry('ledger = ["C-3"]')
    assert "unclassified" in book_project.build_and_read_page("lift").sections["Ledger"]
    assert book_project.collect_diagnostic_codes() == ["unknown-class"]


def test_rows_in_comments_and_code_are_ignored():
    text = (
        HEADER + "| A | a | `[proved]` |\n<!--\n| B | b | `[proved]` |\n-->\n\n```\n| C | c | x |\n```\n| D | d | x |\n"
    )
    assert [(row.key, row.line) for row in read_ledger(text)] == [("A", 3), ("D", 11)]


def test_unescaped_pipe_does_not_hide_a_failure():
    (row,) = read_ledger(HEADER + "| A | the size |x| is small | `[refuted]` |\n")
    assert row.state == "refuted"


@pytest.mark.parametrize("seed", range(20))
def test_irregular_tables_round_trip(seed):
    rng = random.Random(seed)
    claims = ["Plain", "$P(a|b)$ holds", "`a|b` holds", r"one \| two", "costs $5", "**bold** [x](y.md)", "naïve 한글"]
    classes = {
        "`[proved]`": "supporting",
        "**`[refuted]`**": "refuted",
        "[predicted] → MISS": "mixed",
        "[x y]": "unclassified",
    }
    outer_pipe = rng.choice(["|", ""])
    lines, expected = (
        [f"{outer_pipe} ID | Claim | Class {outer_pipe}".strip(), f"{outer_pipe}---|:-:|---{outer_pipe}"],
        [],
    )
    for number in range(30):
        lines += [""] * rng.randrange(2)
        cell = rng.choice(list(classes))
        lines.append(f"{outer_pipe} K-{number} | {rng.choice(claims)} | {cell} {outer_pipe}".strip())
        expected.append((f"K-{number}", len(lines), classes[cell]))
    assert [(row.key, row.line, row.state) for row in read_ledger("\n".join(lines))] == expected


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("| ~~A~~ | holds | `[proved]` |", "qualified"),
        ("| A | ~~holds~~ | `[proved]` |", "qualified"),
        ("| A | holds ~~always~~ often | `[proved]` |", "supporting"),
        ("| A | holds | <del>`[proved]`</del> |", "qualified"),
        ("| A | holds | `[proved]`? |", "qualified"),
        ("| A | holds | to be `[proved]` |", "qualified"),
        ("| A | holds | `[predicted]` | `[refuted]` |", "mixed"),
    ],
)
def test_struck_through_or_doubtful_row_is_not_supporting(row, expected):
    assert [parsed.state for parsed in read_ledger(HEADER + row)] == [expected]


def test_shorter_fence_does_not_close_code_block():
    text = HEADER + "\n````\n```\n| A | a | `[proved]` |\n```\n````\n| B | b | `[proved]` |\n"
    assert [row.key for row in read_ledger(text)] == ["B"]


@pytest.mark.parametrize(
    ("headings", "cells", "expected_state", "expected_claim"),
    [
        ("Claim | Class | Status", "a | b | [predicted] | refuted", "mixed", r"a \| b"),
        ("Claim | Class | Status", "a | b | [proved] | only for n < 5", "qualified", r"a \| b"),
        ("Claim | Class | Notes", "a | [proved] | x | y", "supporting", "a"),
        ("Claim | Class", "a | [proved] | on Mondays", "qualified", "a"),
        ("Claim | Class | Proof status | Status", "a | [proved] | ✅ | retracted", "mixed", "a"),
        ("Claim | Class | Status | Verdict", "a | [predicted] | ✅ | [refuted]", "mixed", "a"),
        ("Claim | Original class | Current class", "a | [proved] | [refuted]", "mixed", "a"),
        ("Claim | Class | Outcome", "a | [predicted] | [refuted]", "mixed", "a"),
        ("Claim | Class | Notes", "a | [proved] | failed runs were repeated", "supporting", "a"),
        ("Claim class | Claim", "[proved] | a", "supporting", "a"),
    ],
)
def test_every_class_column_counts_even_after_a_stray_pipe(headings, cells, expected_state, expected_claim):
    (row,) = read_ledger(f"| ID | {headings} |\n|---|{'---|' * len(headings.split('|'))}\n| A | {cells} |\n")
    assert (row.state, row.claim) == (expected_state, expected_claim)


@pytest.mark.parametrize(
    ("cells", "expected_verdict"),
    [
        ("[refuted] | ", "Refuted claim"),
        ("[void] | Disproved by run 7", "Refuted claim"),
        ("[void] | not refuted; the run crashed", "Claim not upheld"),
        ("~~[refuted]~~ [withdrawn] | ", "Claim not upheld"),
        ("[partial] | neither proved nor refuted", "Claim not upheld"),
        ("[open] | Failed to refute", "unclassified"),
        ("[conjecture] | Refutation attempts found nothing", "unclassified"),
        ("Refutable | ", "unclassified"),
    ],
)
def test_only_a_disproof_is_labelled_as_a_refuted_claim(cells, expected_verdict):
    (row,) = read_ledger(f"| ID | Claim | Class | Status |\n|---|---|---|---|\n| A | a | {cells} |\n")
    assert row.verdict == expected_verdict
