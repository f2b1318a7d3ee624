"""Delimited results files keep their header and columns, or are rejected with the cause."""

import json

import pytest

from encyclopedia.model.citation import hash_text
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.records.delimited_text import parse_table
from encyclopedia.read.records.results import read_results

SCORES = [("", "precision", "recall"), ("A", "0.5", "0.6"), ("B", "0.7", "NA")]
VERDICTS = [("A", "failed"), ("B", "passed")]
RUNS = [("run", "lift"), ("a", "2.5"), ("b", "3")]


def read_rows(text, suffix):
    return list(parse_table(text, suffix))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # R: write.table, write.csv and write.csv2.
        ('"precision" "recall"\n"A" 0.5 0.6\n"B" 0.7 NA\n', SCORES),
        ('"precision"\t"recall"\n"A"\t0.5\t0.6\n"B"\t0.7\tNA\n', SCORES),
        ('"","precision","recall"\n"A",0.5,0.6\n"B",0.7,NA\n', SCORES),
        ('"";"p"\n"A";0,5\n', [("", "p"), ("A", "0,5")]),
        ('"verdict"\n"A" "failed"\n"B" "passed"\n', [("", "verdict"), *VERDICTS]),
        ('"p" "r"\n"A"  0,6\n"B" 0,7 \n', [("", "p", "r"), ("A", "", "0,6"), ("B", "0,7", "")]),
        ('"note"\n"A" "say \\"hi\\""\n"B" "\\alpha"\n', [("", "note"), ("A", 'say "hi"'), ("B", "\\alpha")]),
        # pandas: an unnamed index, a Series, a MultiIndex, and MultiIndex columns.
        (",verdict\nA,failed\nB,passed\n", [("", "verdict"), *VERDICTS]),
        (",0\nA,failed\nB,passed\n", [("", "0"), *VERDICTS]),
        (",,v\na,x,failed\na,y,passed\n", [("", "", "v"), ("a", "x", "failed"), ("a", "y", "passed")]),
        (",score\n,mean\nm,\na,0.5\n", [("", "score"), ("", "mean"), ("m", ""), ("a", "0.5")]),
        # Trailing delimiters.
        ("claim,verdict\nA,failed,\nB,passed,\n", [("claim", "verdict"), *VERDICTS]),
        ('"claim";"verdict"\n"A";"failed";\n"B";"passed";\n', [("claim", "verdict"), *VERDICTS]),
        ("claim;verdict;;\nA;failed\nB;passed;\n", [("claim", "verdict"), *VERDICTS]),
        ("score;\n0,5;\n0,6;\n", [("score",), ("0,5",), ("0,6",)]),
        ("run,lift;\na,2.5;\nb,3;\n", RUNS),
        # Commas that are not delimiters.
        ("model;score, test\nA;0,5\nB;0,6\n", [("model", "score, test"), ("A", "0,5"), ("B", "0,6")]),
        ("sep=;\nscore\n0,5\n", [("score",), ("0,5",)]),
        # Titles and comments.
        ('"Results"\n"run","lift"\n"a",2.5\n"b",3\n', RUNS),
        ("# seed 1, fold 2\nrun,lift\na,2.5\nb,3\n", RUNS),
        ("Verdicts,\n,\nclaim,verdict\nA,failed\nB,passed\n", [("claim", "verdict"), *VERDICTS]),
        ("# run,lift\na,2.5\nb,3\n", [("# run", "lift"), *RUNS[1:]]),
        ("model,,\nA,1,2\nB,3,4\n", [("model", "", ""), ("A", "1", "2"), ("B", "3", "4")]),
    ],
)
def test_header_and_columns_are_preserved(text, expected):
    assert read_rows(text, "csv") == expected


def test_tsv_prefers_tabs_to_commas_in_values():
    assert read_rows("a, b, c\td\ne, f, g\th\n", "tsv") == [("a, b, c", "d"), ("e, f, g", "h")]


def test_long_preamble_is_skipped():
    assert read_rows("log line\n" * 20_000 + "run,lift\na,2.5\nb,3\n", "csv") == RUNS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("precision\trecall\nA\t0.5\t0.6\nB\t0.7\t0.8\n", "line 2 has 3 fields, but line 1 names only 2: row names"),
        ("verdict\nA,failed\nB,passed\n", "line 2 has 2 fields, but line 1 names only 1"),
        ("score\na,x,0.5\na,y,0.6\n", "line 2 has 3 fields, but line 1 names only 1"),
        ("# precision recall\n0.5,0.6\n0.7,0.8\n", "line 2 has 2 fields"),
        ("sep=,\nrun,n\na,1\nb,1,200\nc,2\n", "line 4 has 3 fields"),
        ('"score"\n0,5\n0,7\n', "decimal comma"),
        ("precision recall\nA 0.5 0.6\n", "separated by spaces"),
        ('"p"\t"r"\n"A"\t0.5\t\n', "row names or a trailing delimiter"),
        ("a,b;c\nd,e;f\n", "both commas and semicolons"),
        ('a,b\n1,2\n3,"4\n', "line 3 is not CSV: a quotation mark"),
    ],
)
def test_ambiguous_input_is_rejected_with_its_cause(text, cause):
    with pytest.raises(SourceReadError, match=cause) as exc_info:
        read_rows(text, "csv")
    assert exc_info.value.problem.code == "bad-results"


def test_hash_matches_stored_reviews():
    assert read_results("Title,,\n,run,lift\n,a,2.5\n,b\n", "csv").content_hash == "22a9f2629c13b53331ef"


@pytest.mark.parametrize("batch_size", [3, 4, 7, 1000])
def test_rows_after_the_sample_are_parsed_like_the_sample(set_limits, batch_size):
    set_limits(delimited_rows_per_batch=batch_size)
    rows = [f'run{index},"two\nlines",,{index}' for index in range(20)]
    text = "# a log, first\n" * 9 + "\n".join(["run,note,,lift,", *rows, "", "last,x,,1,late"])
    expected = [("run", "note", "lift", ""), *((f"run{index}", "two lines", str(index), "") for index in range(20))]
    assert read_rows(text, "csv") == [*expected, ("last", "x", "1", "late")]


def test_extra_field_after_the_sample_is_reported_at_its_line(set_limits):
    set_limits(delimited_rows_per_batch=4)
    with pytest.raises(SourceReadError, match="line 12 has 3 fields"):
        read_rows("run,lift\n" + "a,1\n" * 10 + "b,2,3\n", "csv")


@pytest.mark.parametrize("row_count", [1, 200, 201, 2500])
def test_stored_hash_covers_the_rows_that_are_not_shown(row_count):
    table = [["run", "lift"], *([f"é{index}", str(index)] for index in range(row_count))]
    results = read_results("\n".join(map(",".join, table)), "csv")
    assert results.content_hash == hash_text(json.dumps([table]))
    assert (len(results.grids[0].rows), results.grids[0].omitted) == (min(row_count, 200), max(row_count - 200, 0))
