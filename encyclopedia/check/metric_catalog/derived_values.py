"""The numbers that an example's text may state without naming them: its inputs, and a fixed set of derived counts."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from encyclopedia import metrics
from encyclopedia.check.metric_catalog import averages, boxes, decisions, ranking, rates, rows, scores
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.check.metric_catalog.example_inputs import (
    ExampleInputs,
    InvalidExampleError,
    parse_count,
    parse_number,
)
from encyclopedia.check.metric_catalog.formulas import ConfusionCounts
from encyclopedia.metrics.detection import COCO_THRESHOLDS

# These keys contain class codes, which are not quantities.
_CLASS_KEYS = ("labels", "predictions", "classes", "positive")
_MARGIN_TERMS = (
    *(("tp", "fp"), ("tp", "fn"), ("tn", "fn"), ("tn", "fp")),
    *(("tp", "tn"), ("fp", "fn"), decisions.COUNT_KEYS),
)

type CountIterator = Iterator[int | Fraction]


def list_inputs(inputs: ExampleInputs) -> Iterator[tuple[str, Fraction]]:
    """Yield each number in `given` with its key, except class codes, item ids and binary relevance grades."""
    excluded_keys = {inputs.get_source_key(key) for key in _CLASS_KEYS}
    if isinstance(inputs.table.get(inputs.get_source_key("relevant")), list | dict):
        excluded_keys.add(inputs.get_source_key("ranking"))
    for key, value in inputs.table.items():
        numbers = set() if key in excluded_keys else set(_extract_numbers(value))
        if key != inputs.get_source_key("ranking") or not numbers <= {0, 1}:
            yield from ((key, number) for number in numbers)


def derive_counts(inputs: ExampleInputs, expected_metrics: list[MetricSpec]) -> set[Fraction]:
    """Return the lengths, totals, margins and sizes in `inputs`. `expected_metrics` are the metrics in `expect`."""
    counts = {Fraction(len(value)) for value in inputs.table.values() if isinstance(value, list | dict)}
    derivations: tuple[Callable[[], CountIterator], ...] = (
        lambda: _count_decisions(inputs),
        lambda: _count_classes(inputs),
        lambda: _count_scores(inputs),
        lambda: _count_ranking(inputs, expected_metrics),
        lambda: boxes.list_sizes(inputs),
        lambda: _list_defaults(inputs, {metric.metric_name for metric in expected_metrics}),
    )
    for derive in derivations:
        # A derivation applies only to its own kind of input, and the metric functions report invalid input.
        with suppress(InvalidExampleError, ValueError, OverflowError):
            counts.update(map(Fraction, derive()))
    return counts


def list_relevant_ranks(inputs: ExampleInputs) -> set[int]:
    """Return the rank of each relevant item, or an empty set if `inputs` have no valid ranking."""
    try:
        return set(metrics.relevant_ranks(ranking.read_relevance_grades(inputs)[0]))
    except InvalidExampleError, ValueError:
        return set()


def _extract_numbers(value: object) -> Iterator[Fraction]:
    stack = [value]
    while stack:
        item = stack.pop()
        if isinstance(item, dict):
            stack += [child for key, child in item.items() if key not in ("class", "image")]
        elif isinstance(item, list):
            stack += item
        else:
            with suppress(ValueError):
                yield parse_number(item)


def _sum_margins(counts: ConfusionCounts) -> CountIterator:
    yield from counts.values()
    yield from (sum(counts[key] for key in keys) for keys in _MARGIN_TERMS if counts.keys() >= set(keys))


def _count_decisions(inputs: ExampleInputs) -> CountIterator:
    if decisions.is_multiclass(inputs):
        return
    if counts_and_notes := decisions.compute_binary_counts(inputs):
        yield from _sum_margins(counts_and_notes[0])
    if "prevalence" in inputs:
        population_size = inputs.parse_required("n", parse_count)
        proportions = rates.compute_population_proportions(inputs, counts_and_notes[0] if counts_and_notes else None)
        yield from _sum_margins({key: proportion * population_size for key, proportion in proportions.items()})


def _count_classes(inputs: ExampleInputs) -> CountIterator:
    if not decisions.is_multiclass(inputs):
        return
    class_counts = averages.compute_per_class_counts(inputs).values()
    yield len(class_counts)
    for counts in (*class_counts, metrics.pool(class_counts)):
        yield from (counts.tp, counts.fp, counts.fn, counts.tp + counts.fn, counts.tp + counts.fp)


def _count_scores(inputs: ExampleInputs) -> CountIterator:
    """Yield the size of each class, and the size and positive count of each group of tied scores."""
    labels, score_values = rows.read_labels_and_scores(inputs)
    yield from (labels.count(0), labels.count(1))
    positive_counts = Counter(score for label, score in zip(labels, score_values, strict=True) if label)
    for score, group_size in Counter(score_values).items():
        if group_size > 1:
            yield from (group_size, positive_counts[score])


def _count_ranking(inputs: ExampleInputs, expected_metrics: list[MetricSpec]) -> CountIterator:
    """Yield the total and retrieved counts of relevant items, and each cut-off in use with its hit count."""
    grades, _, relevant = ranking.read_relevance_grades(inputs)
    relevant_count = metrics.count_relevant(grades, relevant)
    yield from (relevant_count, len(metrics.relevant_ranks(grades)))
    cutoffs = [parse_count(value) for metric in expected_metrics for option, value in metric.options if option == "k"]
    if "k" in inputs or "fraction" in inputs:
        cutoffs.append(ranking.get_cutoff(inputs))
    if relevant_count and MetricSpec("r_precision") in expected_metrics:
        cutoffs.append(relevant_count)
    for cutoff in cutoffs:
        yield from (cutoff, len(metrics.relevant_ranks(grades, cutoff)))


def _list_defaults(inputs: ExampleInputs, metric_names: set[str]) -> CountIterator:
    """Yield the constants of the metrics `metric_names`, which the page states in its remarks or steps."""
    if "calibration_error" in metric_names:
        yield scores.get_bin_count(inputs)
    if "coco_average_precision" in metric_names:
        yield from (COCO_THRESHOLDS[0], COCO_THRESHOLDS[-1], len(COCO_THRESHOLDS))
    if "detections" in inputs:
        yield boxes.get_iou_threshold(inputs)
