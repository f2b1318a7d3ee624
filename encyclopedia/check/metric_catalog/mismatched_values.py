"""Find the values that an example's text plainly attributes to a metric, and that differ from the computed ones."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from encyclopedia.check.metric_catalog import decisions
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.check.metric_catalog.known_values import OPTION_NAMES, KnownValues, matches_expected_value
from encyclopedia.check.metric_catalog.mentions import ExampleText, MetricMention
from encyclopedia.check.numbers.literals import NumberLiteral
from encyclopedia.metrics.values import Number


class MismatchedValue(NamedTuple):
    """A value adjacent to a metric's name that differs from the computed value. `keys` are its keys in `expect`."""

    name: str
    text: str
    computed: Number
    keys: frozenset[str]


def find_mismatched_values(
    text: str,
    numbers: list[NumberLiteral],
    example_text: ExampleText,
    known_values: KnownValues,
    is_checked_by_offset: dict[int, bool],
) -> Iterator[MismatchedValue]:
    """Yield each wrong value in a plain statement about the example's inputs. Skip any statement that is ambiguous."""
    valued_mentions = [(mention, mention.value) for mention in example_text.mentions if mention.value]
    correct_names = {mention.name for mention, number in valued_mentions if is_checked_by_offset.get(number.start)}
    statements = [(mention, number) for mention, number in valued_mentions if example_text.is_plain_statement(mention)]
    statement_offsets = {number.start for mention, number in statements if not _is_option(mention)}
    statement_offsets |= {offset for mention, _ in statements for offset in range(mention.start, mention.end)}
    # A sentence describes the inputs if it states an expected value, or if it is the first and states an input.
    input_sentences: set[int] = set()
    other_data_sentences: set[int] = set()
    for number in numbers:
        index = example_text.get_sentence_index(number.start)
        is_expected = any(matches_expected_value(number, comparison) for comparison in known_values.comparisons)
        if is_checked_by_offset[number.start] and (index == 0 or is_expected):
            input_sentences.add(index)
        is_ambiguous = not is_checked_by_offset[number.start] or (
            not is_expected and known_values.is_other_threshold(number)
        )
        if is_ambiguous and number.start not in statement_offsets:
            other_data_sentences.add(index)
    is_one_sentence = example_text.get_sentence_index(len(text.rstrip()) - 1) == 0
    for mention, number in statements:
        name, index = mention.name, example_text.get_sentence_index(mention.start)
        if is_checked_by_offset[number.start] or name in correct_names:
            continue
        computed = _get_unambiguous_value(mention, known_values)
        if computed is None or not known_values.can_be_value_of(number, name) or _is_approximation(number, computed):
            continue
        keys = frozenset(comparison.key for comparison in known_values.find_comparisons(name))
        continues_subject = example_text.is_at_sentence_start(mention) and (index == 0 or index - 1 in input_sentences)
        is_near_other_data = index in other_data_sentences or index - 1 in other_data_sentences
        describes_inputs = (index in input_sentences or continues_subject) and not is_near_other_data
        if describes_inputs or (keys and is_one_sentence):
            yield MismatchedValue(text[mention.start : mention.end], text[number.start : number.end], computed, keys)


def _get_unambiguous_value(mention: MetricMention, known_values: KnownValues) -> Number | None:
    """Return the computed value of the name in `mention`, or None if it has no value or may have several."""
    name, inputs = mention.name, known_values.inputs
    comparisons = known_values.find_comparisons(name)
    if isinstance(name, str):
        return comparisons[0].computed if len(comparisons) == 1 else None
    if _is_option(mention) or "detections" in inputs or ("k" in dict(name.options) and "ranking" not in inputs):
        return None
    # Without a cut-off in its name, a decision metric of a ranking may be meant at any rank.
    if "ranking" in inputs and name.metric_name in decisions.DECISION_METRICS and not comparisons:
        return None
    # With both counts and `prevalence`, the text may describe either of two populations.
    if "prevalence" in inputs and any(key in inputs for key in (*decisions.COUNT_KEYS, "labels", "matrix")):
        return None
    computed = known_values.compute_metric_values(name)
    has_variants = not name.options and any(comparison.metric != name for comparison in comparisons)
    is_averaged = "average" in inputs and not comparisons and not name.options
    return computed[0] if len(computed) == 1 and not has_variants and not is_averaged else None


def _is_option(mention: MetricMention) -> bool:
    return isinstance(mention.name, MetricSpec) and mention.name.metric_name in OPTION_NAMES


def _is_approximation(number: NumberLiteral, value: Number) -> bool:
    """Return whether `number` may be `value` truncated, as a rough fraction, or as a percentage without its sign."""
    tolerance = min(number.resolution or Fraction(1, 20), Fraction(1, 10) if -1 <= value <= 1 else Fraction(1))
    return (
        abs(number.value - Fraction(value)) < tolerance or abs(number.value - 100 * Fraction(value)) < number.resolution
    )
