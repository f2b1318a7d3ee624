"""Tests for parsing numbers in text, and for matching a claim's numbers with its source."""

from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from random import Random

import pytest

from encyclopedia.check.metric_catalog.terminology import NEGATIVE_TERM_PREFIXES
from encyclopedia.check.numbers.literals import read_numbers
from encyclopedia.check.numbers.number_words import read_number_words
from encyclopedia.check.numbers.source_matching import SourceExcerpt, match_numbers


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [
        ("0.5, .25 and 3.", "0.5 0.25 3"),
        (r"1,234,567.5 rows, $1{,}000$, 2\,500 or 1_000", "1234567.5 1000 2500 1000"),
        ("1, 200 and (3,4)", "1 200 3 4"),
        ("-0.3, −0.4, (–2) and minus 5", "-0.3 -0.4 -2 -5"),
        ("10-20, 0.1–0.2, 3 - 4 and 5--6", "10 20 0.1 0.2 3 4 5 6"),
        (r"1e-3, 2.5E+2, 1.2 × 10⁻³, $3\times10^{4}$, 10^6", "0.001 250 0.0012 30000 1000000"),
        (r"51 percent; 5%; $7\,\%$; **9**%", "0.51 0.05 0.07 0.09"),
        ("80 and 95 percent; 10–20%; 1, 2 or 3%", "0.8 0.95 0.1 0.2 0.01 0.02 0.03"),
        ("12ms, 3x, 2×, 4x5, 16-dimensional, $40, ±0.1", "12 3 2 4 5 16 40 0.1"),
        ("10k, 1.2 million; 3M", "10000 1200000 3000000"),
        (r"2/3, \frac{1}{4}, -\tfrac12, ¾, 0.5/0.7", "2/3 1/4 -1/2 3/4 0.5 0.7"),
        (r"\approx0.5, \pm2, k=10", "0.5 2 10"),
        ("F1, GO-2, v3, Llama-3.2, Qwen2.5-7B, recall@10, F_1, $F_{0.5}$, $x^2$, 95th", ""),
        ("section 4.2, Table 3, Eq. (5), §6, #7, 1.2.3, 2027-01-02, 3f914f0", ""),
        ("`lab/runs.md:2-3`, [it](runs/5.md), https://example.org/7, [^8], [[run 9]]", ""),
        ("sections 4 and 5, Tables 2–3", ""),
        ("5 Million, 2bn, a 7-billion model, 1.5 trillion", "5e6 2e9 7e9 1.5e12"),
        ("per page 20%, in the table 0.93", "0.2 0.93"),
        ("Run 3 took...4 s", "3 4"),
        ("精度は0.75、再現率は60％", "0.75 0.6"),
    ],
)
def test_numbers_in_digits_are_parsed(text, expected_values):
    assert [literal.value for literal in read_numbers(text)] == list(map(Fraction, expected_values.split()))


@pytest.mark.parametrize(
    ("text", "expected_value"),
    [
        *[("Half", "1/2"), ("one half", "1/2"), ("a third", "1/3"), ("two-thirds", "2/3"), ("zero", "0")],
        *[("seventy-five percent", "3/4"), ("one in twelve", "1/12"), ("1 in 12", "1/12"), ("minus one", "-1")],
        *[("a hundred and six", "106"), ("two thousand five hundred", "2500"), ("one and a half", "3/2")],
        ("two million three hundred thousand", "2300000"),
    ],
)
def test_numbers_in_words_are_parsed(text, expected_value):
    assert [literal.value for literal in read_number_words(f"It is {text}, often.")] == [Fraction(expected_value)]


def find_unmatched_numbers(claim, source, path="runs.txt"):
    matches = match_numbers(claim, [SourceExcerpt(source, path)], NEGATIVE_TERM_PREFIXES)
    return {number: match for number, match in matches.items() if match != "found"}


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("51 percent kept, or 0.51", "kept 0.5123"),
        ("0.51 kept", "kept 51.2%"),
        ("0.90", "0.9"),
        ("100 percent", "rate 1.00"),
        ("80 and 95 percent precision", "0.80, 0.95"),
        ("In 2020, 95 percent", "2020: 0.95"),
        ("202 of 240, 68 percent", "202/240, 68%"),
        ("12,345 rows", "n=12345"),
        ("12 and 345 and 0.5", "name,a,b,c\nrun,12,345,0.5\n"),
        ("0.51 of 300", "run;0,51;300"),
        ("r = −0.31", "a,-0.312"),
        ("fell by 0.3", "change: -0.3"),
        ("a change of -0.3", "accuracy fell by 0.3"),
        ("gain negative 4.25", "The gain is **-4.25**."),
        ("floor 1 minus 2 mu", "The floor is 1 - 2 mu."),
        ("false negative 12", "fn 12"),
        ("1.2 million rows", "1234567"),
        ("5 billion", "5bn"),
        ("6/8 right", "6 of 8"),
        ("6/8 right", "0.75"),
        ("3 seeds", "three seeds"),
        ("twelve of twelve", "12/12"),
        ("ninety percent", "90%"),
        ("0.93", "tensor([[0.93]])"),
        ("0.93", "scores [[0.93, 0.1]]"),
        ("0.93", "score \x1b[32m0.93\x1b[0m"),
        ("0.5 ± 0.1", "mean 0.5+-0.1"),
        ("Accuracy is 0,93", "accuracy 0.93"),
        ("0.001", "10<sup>-3</sup>"),
        ("5 seconds", "5 s"),
        ("sub-10 ms at the 95th percentile", "10 ms, 95th"),
        ("0.9 for GO-2 at 6e825d8, doi 10.5281/zenodo.123456", "0.9"),
    ],
)
def test_equivalent_notation_in_the_source_is_found(claim, source):
    assert set(match_numbers(claim, [SourceExcerpt(source)], NEGATIVE_TERM_PREFIXES).values()) == {"found"}


@pytest.mark.parametrize(
    ("claim", "source", "expected"),
    [
        ("48 percent kept", "kept 0.43", ["48 percent"]),
        ("0.5123 kept", "kept 0.51", ["0.5123"]),
        ("0.13, not 0.11", "0.125", ["0.11"]),
        ("51 rows", "0.51", ["51"]),
        ("1 run, 0 faults", "0.9 and 0.2", ["1", "0"]),
        ("80 and 95 percent precision", "0.85, 0.95", ["80"]),
        ("r = 0.3", "r = -0.3", ["0.3"]),
        ("r = -0.3", "r = 0.3", ["-0.3"]),
        ("Dropout raises accuracy by 0.3", "delta -0.3", ["0.3"]),
        ("6/9 right", "6 of 8", ["6/9"]),
        ("5 billion parameters", "parameters: 5 million", ["5 billion"]),
        ("40M steps", "steps 40k", ["40M"]),
        ("Ninety percent of the 12 runs", "12 runs, 2 passed", ["Ninety percent"]),
        ("7 and 7", "", ["7"]),
    ],
)
def test_unambiguous_number_missing_from_the_source_is_absent(claim, source, expected):
    assert find_unmatched_numbers(claim, source) == dict.fromkeys(expected, "absent")


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("51%", "| kept | 51.2 |"),
        ("0.51", "| kept | 51.2 |"),
        ("51 runs", "51%"),
        ("1 run", "100%"),
        ("5 million", "5"),
        ("5 users", "5 million"),
        ("5 users", "5m users"),
        ("5 ms", "5 s"),
        ("1.2 s", "1200 ms"),
        ("0.3", "0.27"),
        ("12 runs", "11.7"),
        ("8700 rows", "8712"),
        ("670 times", "675×"),
        ("345 rows", "12,345 rows"),
        ("12345 rows", "12 345 rows"),
        ("93", "0,93"),
        ("a gap of 0.3", "-0.3"),
        ("fell by 0.3", "+0.3"),
        ("rose by 0.3", "fell by 0.3"),
        ("r = -0.3", "0.1-0.3"),
        ("75%", "9 of 12"),
        ("75%", "9/12"),
        ("0.5", "half of them"),
        ("2 runs", "GO-2"),
        ("3 runs", "Table 3"),
        ("3 runs", "3. First item"),
        ("0.87", "~~0.87~~ 0.41"),
    ],
)
def test_number_with_only_an_uncertain_match_is_inexact(claim, source):
    assert list(find_unmatched_numbers(claim, source, "runs.md").values()) == ["inexact"]


@pytest.mark.parametrize(
    "claim",
    [
        *["about 500 times", "under 2 percent", "the three engineers", "half", "in 2020", "lines 301 to 305", "0,93"],
        *["sub-10 ms", "Top-5", "recall@10", "x2.5", "the 95th percentile", "2^10", "tenfold", "a dozen", "doubled"],
        *["zero point five", "ten to the eleventh", "1 in 12", "5m users", "USD500"],
    ],
)
def test_ambiguous_number_is_neither_found_nor_absent(claim):
    assert set(find_unmatched_numbers(f"0.77 and so {claim}", "0.77").values()) == {"ambiguous"}


def test_identifiers_and_references_are_not_numbers():
    assert match_numbers("F1 of GO-2, v0.8, fp16, $x^2$, in section 4, on 2027-01-02: no one knows", []) == {}


@pytest.mark.parametrize(("path", "text"), [("a.csv", "100,200\r\n"), ("a.json", '{"sizes":[100,200]}')])
def test_commas_separate_fields_in_data_files(path, text):
    assert find_unmatched_numbers("100 and 200, not 100200", text, path) == {"100200": "inexact"}


def test_match_in_file_scope_is_at_best_inexact():
    assert match_numbers("0.93 and 0.41", [SourceExcerpt("0.93", scope="file")]) == {
        "0.93": "inexact",
        "0.41": "absent",
    }


def test_rounded_number_is_found_and_adjacent_values_are_not():
    random = Random(1)
    for _ in range(500):
        value = Decimal(random.choice([-1, 1]) * random.randint(10**7, 10**9)).scaleb(-random.randint(4, 6))
        unit = Decimal(1).scaleb(-random.randint(1, 3))
        source = random.choice(["x = {:f}.", "a,{:f},b", '{{"x":{:e}}}', "| {:,f} |", "({:f})"]).format(value)
        format_number = random.choice(["{:f}", "{:,f}", "{:e}", "{:%}"][: 3 + (unit < Decimal("0.1"))]).format
        expected = value.quantize(unit, ROUND_HALF_UP)
        assert match_numbers(f"It is {format_number(expected)}.", [SourceExcerpt(source)]) == {
            format_number(expected): "found"
        }, source
        adjacent = format_number(expected + random.choice([-1, 1]) * unit)
        assert list(find_unmatched_numbers(f"It is {adjacent}.", source)) == [adjacent], source


def test_no_number_is_absent_when_claim_equals_source():
    random = Random(2)
    tokens = [*"0123456789" * 2, *"-−–.,;/% \n$^{}_eEkx×½²٣", "10", "000", r"\frac", " percent", " and ", "9" * 70]
    for _ in range(2000):
        text = "".join(random.choices(tokens, k=random.randint(1, 14)))
        assert all(
            0 <= literal.start < literal.end <= len(text) for literal in read_numbers(text) + read_number_words(text)
        )
        assert "absent" not in find_unmatched_numbers(text, text).values(), text
