"""Calibration metrics, which interpret each score as the probability that the label is 1."""

import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from encyclopedia.metrics.scores import validate_labels_and_scores
from encyclopedia.metrics.values import Real, convert_to_probability, divide_or_none


class Bin(NamedTuple):
    """One probability interval: its row count, mean predicted probability and observed fraction of positives."""

    rows: int
    predicted: Fraction
    observed: Fraction


def brier_score(labels: Sequence[int], scores: Sequence[Real]) -> Fraction | None:
    """Return the mean squared difference between probability and label."""
    return divide_or_none(
        sum((p - label) ** 2 for label, p in _pair_labels_with_probabilities(labels, scores)), len(labels)
    )


def log_loss(labels: Sequence[int], scores: Sequence[Real]) -> float | None:
    """Return the mean negative natural logarithm of the true label's probability, which is clipped at 2⁻⁵²."""
    likelihoods = [float(p if label else 1 - p) for label, p in _pair_labels_with_probabilities(labels, scores)]
    return (
        math.fsum(-math.log(max(p, sys.float_info.epsilon)) for p in likelihoods) / len(likelihoods)
        if likelihoods
        else None
    )


def calibration_bins(labels: Sequence[int], scores: Sequence[Real], bins: int = 10) -> list[Bin]:
    """Return the non-empty equal-width bins in ascending order. A probability on an edge goes to the lower bin."""
    if bins < 1:
        raise ValueError("bins must be at least 1")
    rows_by_bin: dict[int, list[tuple[int, Fraction]]] = defaultdict(list)
    for label, p in _pair_labels_with_probabilities(labels, scores):
        rows_by_bin[max(math.ceil(p * bins), 1)].append((label, p))
    return [
        Bin(len(rows), Fraction(sum(p for _, p in rows), len(rows)), Fraction(sum(y for y, _ in rows), len(rows)))
        for _, rows in sorted(rows_by_bin.items())
    ]


def calibration_error(labels: Sequence[int], scores: Sequence[Real], bins: int = 10) -> Fraction | None:
    """Return the expected calibration error: the mean of |predicted - observed| over bins, weighted by row count."""
    weighted_errors = (
        rows * abs(predicted - observed) for rows, predicted, observed in calibration_bins(labels, scores, bins)
    )
    return divide_or_none(sum(weighted_errors), len(labels))


def _pair_labels_with_probabilities(labels: Sequence[int], scores: Sequence[Real]) -> list[tuple[int, Fraction]]:
    validate_labels_and_scores(labels, scores)
    return [
        (int(label), convert_to_probability(p, "a score read as a probability"))
        for label, p in zip(labels, scores, strict=True)
    ]
