"""Account for each number in an example's text: as an input, an expected value, or derived from the inputs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from encyclopedia.check.metric_catalog import catalog, derived_values
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs
from encyclopedia.check.metric_catalog.known_values import (
    OPTION_NAMES,
    KnownValues,
    ValueComparison,
    matches_expected_value,
)
from encyclopedia.check.metric_catalog.mentions import ExampleText
from encyclopedia.check.metric_catalog.mismatched_values import MismatchedValue, find_mismatched_values
from encyclopedia.check.metric_catalog.terminology import NEGATIVE_TERM_PREFIXES
from encyclopedia.check.numbers.literals import NumberLiteral, mask_matches, mask_references, read_numbers
from encyclopedia.check.numbers.number_words import read_number_words
from encyclopedia.check.numbers.quantities import get_qualified_number, normalize_notation, read_quantities
from encyclopedia.expressions.names import normalize_key_name

_PRONOUN = re.compile(
    r"\b(?:no|the|this|that|each|any|which|every) one\b(?![- ](?:hundred|thousand|percent|in)\b)", re.I
)
# "First" and "second" more often refer to something in the text than to a rank.
_ORDINAL_WORDS = ("third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth")
_ORDINAL = re.compile(rf"\b(?:(\d{{1,9}})(?:st|nd|rd|th)|{'|'.join(_ORDINAL_WORDS)})\b", re.IGNORECASE | re.ASCII)
_RATIO_CONNECTOR = re.compile(r"(?: [^\W\d]+)? (?:in|per)(?: every)? ")


class TextNumberResults(NamedTuple):
    """The source text of each number in a text, grouped by result."""

    checked: list[str]
    unchecked: list[str]
    mismatches: list[MismatchedValue]


def check_text_numbers(text: str, inputs: ExampleInputs, comparisons: Sequence[ValueComparison]) -> TextNumberResults:
    """Classify each number in `text`, which has no comments. This marks keys of `inputs` as used."""
    numbers = _read_text_numbers(text)
    keys = [comparison.key for comparison in comparisons if not catalog.parse_metric_name(comparison.key)]
    keys += [key for key in inputs.table if normalize_key_name(key) not in catalog.CONVENTIONAL_NAMES or len(key) == 1]
    example_text = ExampleText(text, numbers, dict.fromkeys(filter(None, keys)))
    known_values = KnownValues(inputs, comparisons)
    is_checked_by_offset = _match_numbers(text, numbers, example_text, known_values)
    mismatches = list(find_mismatched_values(text, numbers, example_text, known_values, is_checked_by_offset))
    classified = [(text[number.start : number.end], is_checked_by_offset[number.start]) for number in numbers]
    classified += _match_other_notations(text, numbers, example_text, known_values)
    return TextNumberResults(
        list(dict.fromkeys(number_text for number_text, is_checked in classified if is_checked)),
        list(dict.fromkeys(number_text for number_text, is_checked in classified if not is_checked)),
        mismatches,
    )


def _read_text_numbers(text: str) -> list[NumberLiteral]:
    """Return the numbers in digits or words, in order. Of two that overlap, like "1" and "1 in 8", keep the longer."""
    word_numbers = read_number_words(mask_matches(_PRONOUN, mask_references(text)))
    numbers: list[NumberLiteral] = []
    for number in sorted([*read_numbers(text), *word_numbers], key=lambda literal: (literal.start, -literal.end)):
        if not numbers or number.start >= numbers[-1].end:
            numbers.append(number)
    return numbers


def _match_numbers(
    text: str, numbers: list[NumberLiteral], example_text: ExampleText, known_values: KnownValues
) -> dict[int, bool]:
    """Return whether each number is accounted for, keyed by its start offset."""
    is_checked_by_offset: dict[int, bool] = {}
    metrics_by_sentence: dict[int, set[MetricSpec]] = defaultdict(set)
    offsets_by_clause: dict[int, dict[MetricSpec, int]] = defaultdict(dict)
    for mention in example_text.mentions:
        name, number = mention.name, mention.value
        if isinstance(name, MetricSpec) and name.metric_name not in OPTION_NAMES:
            offsets_by_clause[example_text.get_clause_index(mention.start)].setdefault(name, mention.start)
            if not number:
                metrics_by_sentence[example_text.get_sentence_index(mention.start)].add(name)
        if not number:
            continue
        if known_values.is_value_of(number, name):
            is_checked_by_offset[number.start] = True
            # The cut-off in "precision at 5 is 0.4" was checked with the value.
            is_checked_by_offset |= dict.fromkeys(range(mention.start, mention.end), True)
        elif isinstance(name, str) or known_values.compute_metric_values(name) or known_values.find_comparisons(name):
            if number.start > mention.start or known_values.can_be_value_of(number, name):
                is_checked_by_offset[number.start] = False
        elif number.start > mention.start:
            is_checked_by_offset[number.start] = known_values.is_equation_value(number)
    for numerator, denominator in pairwise(numbers):
        is_ratio = denominator.value and _RATIO_CONNECTOR.fullmatch(text, numerator.end, denominator.start)
        if is_ratio and known_values.is_input_rate(numerator.value / denominator.value):
            is_checked_by_offset |= {
                literal.start: is_checked_by_offset.get(literal.start, True) for literal in (numerator, denominator)
            }
    for number in numbers:
        if number.start not in is_checked_by_offset:
            metric_offsets = offsets_by_clause[example_text.get_clause_index(number.start)]
            clause_metrics = [name for name, start in metric_offsets.items() if start < number.start]
            sentence_metrics = metrics_by_sentence[example_text.get_sentence_index(number.start)]
            # In "precision at 0.5", the number is a condition and not the metric's value.
            is_condition = text.endswith(" at ", 0, number.start) and known_values.is_input_or_count(number)
            is_checked_by_offset[number.start] = is_condition or _match_unnamed_number(
                number, clause_metrics, sentence_metrics, known_values
            )
    return is_checked_by_offset


def _match_unnamed_number(
    number: NumberLiteral,
    clause_metrics: list[MetricSpec],
    sentence_metrics: set[MetricSpec],
    known_values: KnownValues,
) -> bool:
    """Return whether `number`, which is adjacent to no name, is accounted for.

    `clause_metrics` are named before it in its clause. `sentence_metrics` are named without a value in its sentence.
    """
    if known_values.is_equation_value(number) or any(
        known_values.is_value_of(number, metric) for metric in (*clause_metrics, *sentence_metrics)
    ):
        return True
    # In "recall rises to 0.75", neither a precision nor a score of 0.75 accounts for the number.
    if clause_metrics and number.value.denominator != 1:
        return False
    return (
        known_values.is_input_or_count(number)
        or (bool(number.parts) and all(map(known_values.is_input_or_count, number.parts)))
        or any(matches_expected_value(number, comparison) for comparison in known_values.comparisons)
    )


def _match_other_notations(
    text: str, numbers: list[NumberLiteral], example_text: ExampleText, known_values: KnownValues
) -> Iterator[tuple[str, bool]]:
    """Yield each ordinal, and each quantity that has no value here ("dozens"), with whether it is accounted for."""
    characters = list(mask_references(text))
    for mention in example_text.mentions:
        if mention.value or known_values.find_comparisons(mention.name):
            characters[mention.start : mention.end] = " " * (mention.end - mention.start)
    for number in numbers:
        characters[number.start : number.end] = " " * (number.end - number.start)
    remainder = mask_matches(_PRONOUN, "".join(characters))
    ordinals = list(_ORDINAL.finditer(remainder))
    ranks = derived_values.list_relevant_ranks(known_values.inputs) if ordinals else set()
    for match in ordinals:
        yield match[0], (int(match[1]) if match[1] else _ORDINAL_WORDS.index(match[0].lower()) + 3) in ranks
    for quantity in read_quantities(normalize_notation(mask_matches(_ORDINAL, remainder)), NEGATIVE_TERM_PREFIXES):
        qualified_number = get_qualified_number(quantity)
        yield quantity.text, qualified_number is not None and known_values.is_input_or_count(qualified_number)
