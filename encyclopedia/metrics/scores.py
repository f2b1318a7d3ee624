"""Metrics for scores against binary labels. Score ≥ threshold predicts positive; tied scores form one step."""

from collections.abc import Sequence
from fractions import Fraction
from importlib.util import find_spec
from itertools import accumulate, chain, compress, islice, repeat
from operator import add, ge, mul, ne, sub, truediv
from typing import NamedTuple

lazy import numpy

from encyclopedia.metrics.counts import Counts, Measure, count, f1
from encyclopedia.metrics.values import Number, Real, divide_or_none, require_same_length, sum_ratios

# The loops here are written with map, compress and accumulate, which run in C: inputs may have millions of rows.

# At this row count and above, NumPy does the sorting if it is installed.
MIN_ROWS_FOR_NUMPY = 100_000


class Curve[Score: Real](NamedTuple):
    """The cumulative true and false positives at each distinct score, highest score first."""

    thresholds: list[Score]
    tp: list[int]
    fp: list[int]

    def counts(self, step: int) -> Counts:
        """Return the confusion counts at `thresholds[step]`."""
        tp, fp = self.tp[step], self.fp[step]
        return Counts(tp, fp, self.tp[-1] - tp, self.fp[-1] - fp)


def counts_at(labels: Sequence[int], scores: Sequence[Real], threshold: Real) -> Counts:
    """Return the confusion counts at `threshold`."""
    validate_labels_and_scores(labels, scores)
    return count(labels, list(map(ge, scores, repeat(threshold))))


def curve[Score: Real](labels: Sequence[int], scores: Sequence[Score]) -> Curve[Score]:
    """Return the counts at every threshold, in O(n log n) time."""
    validate_labels_and_scores(labels, scores)
    sorted_scores, sorted_labels = _sort_by_score(labels, scores)
    last_of_tie = list(map(ne, sorted_scores, chain(islice(sorted_scores, 1, None), [None])))
    tp, fp = (
        list(compress(accumulate(indicators), last_of_tie))
        for indicators in (sorted_labels, map(sub, repeat(1), sorted_labels))
    )
    return Curve(list(compress(sorted_scores, last_of_tie)), tp, fp)


def precision_recall_curve[Score: Real](
    labels: Sequence[int], scores: Sequence[Score]
) -> tuple[list[float], list[float], list[Score]] | None:
    """Return precisions, recalls and thresholds, highest threshold first, or None if no label is positive."""
    thresholds, tp, fp = curve(labels, scores)
    if not (tp and tp[-1]):
        return None
    return list(map(truediv, tp, map(add, tp, fp))), _compute_rates(tp), thresholds


def roc_curve[Score: Real](
    labels: Sequence[int], scores: Sequence[Score]
) -> tuple[list[float], list[float], list[Score]] | None:
    """Return false positive rates, recalls and thresholds, highest first, or None unless both classes occur."""
    thresholds, tp, fp = curve(labels, scores)
    return (_compute_rates(fp), _compute_rates(tp), thresholds) if tp and tp[-1] and fp[-1] else None


def ordered_pairs(labels: Sequence[int], scores: Sequence[Real]) -> tuple[int, int, int]:
    """Count (positive, negative) pairs: those where the positive scores higher, those that tie, and all pairs."""
    _, tp, fp = curve(labels, scores)
    tp_increments, fp_increments = _compute_increments(tp), _compute_increments(fp)
    tied_count = sum(map(mul, fp_increments, tp_increments))
    return sum(map(mul, fp_increments, tp)) - tied_count, tied_count, tp[-1] * fp[-1] if tp else 0


def roc_auc(labels: Sequence[int], scores: Sequence[Real]) -> Fraction | None:
    """Return the probability that a positive scores higher than a negative. A tie counts as one half."""
    concordant_count, tied_count, pair_count = ordered_pairs(labels, scores)
    return divide_or_none(2 * concordant_count + tied_count, 2 * pair_count)


def average_precision(labels: Sequence[int], scores: Sequence[Real]) -> Number | None:
    """Return the sum of each recall increment times the precision at that threshold, without interpolation."""
    _, tp, fp = curve(labels, scores)
    if not (tp and tp[-1]):
        return None
    tp_increments = _compute_increments(tp)
    step_tp, step_fp = list(compress(tp, tp_increments)), compress(fp, tp_increments)
    return sum_ratios(list(map(mul, filter(None, tp_increments), step_tp)), list(map(add, step_tp, step_fp))) / tp[-1]


def best_threshold[Score: Real](
    labels: Sequence[int], scores: Sequence[Score], measure: Measure = f1, **options: Real
) -> tuple[Score, Number] | None:
    """Return the threshold that maximises `measure`, and that maximum. Ties go to the highest threshold."""
    score_curve = curve(labels, scores)
    values = (
        (score, score_curve.counts(i).measure(measure, **options)) for i, score in enumerate(score_curve.thresholds)
    )
    return max(((score, value) for score, value in values if value is not None), key=lambda pair: pair[1], default=None)


def validate_labels_and_scores(labels: Sequence[int], scores: Sequence[Real]) -> None:
    """Raise ValueError unless each row has a label of 0 or 1 and a score that is not NaN."""
    require_same_length(labels, scores, "scores")
    if not set(labels) <= {0, 1}:
        raise ValueError("labels must be 0 or 1")
    if any(map(ne, scores, scores)):
        raise ValueError("a score is NaN")


def _sort_by_score[Score: Real](labels: Sequence[int], scores: Sequence[Score]) -> tuple[list[Score], list[int]]:
    """Return the scores in descending order, and their labels in the same order."""
    if len(scores) >= MIN_ROWS_FOR_NUMPY and find_spec("numpy"):
        # Python's sort leaves the floats scattered in memory, so every later pass would miss the CPU cache.
        array = numpy.asarray(scores)
        descending_order = array.argsort()[::-1]
        return array[descending_order].tolist(), numpy.asarray(labels, dtype=numpy.int8)[descending_order].tolist()
    order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
    return [scores[row] for row in order], [int(labels[row]) for row in order]


def _compute_increments(cumulative_counts: list[int]) -> list[int]:
    return list(map(sub, cumulative_counts, chain([0], cumulative_counts)))


def _compute_rates(cumulative_counts: list[int]) -> list[float]:
    return list(map(truediv, cumulative_counts, repeat(cumulative_counts[-1])))
