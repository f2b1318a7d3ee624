"""Metrics for binary predictions. Each takes only the counts that it needs, as keyword arguments."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import wraps
from typing import Any, NamedTuple

from encyclopedia.metrics.values import (
    Number,
    Rational,
    Real,
    convert_to_fraction,
    convert_to_probability,
    divide_by_square_root,
    divide_or_none,
    require_same_length,
)

Measure = Callable[..., Number | None]

MEASURES: dict[str, Measure] = {}


class Counts(NamedTuple):
    """True positives, false positives, false negatives and true negatives."""

    tp: int
    fp: int
    fn: int
    tn: int

    def measure(self, measure: Measure, **options: Real) -> Number | None:
        """Call `measure` with the counts that it takes and with `options`."""
        return measure(**{name: getattr(self, name) for name in needs(measure) if name in self._fields}, **options)


def needs(measure: Measure) -> tuple[str, ...]:
    """Return the parameter names of `measure`."""
    code = getattr(measure, "__wrapped__", measure).__code__
    return tuple(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])


def _register_measure[**Arguments, Value: Number | None](
    function: Callable[Arguments, Value],
) -> Callable[Arguments, Value]:
    """Register `function` in `MEASURES`, wrapped so that a negative argument raises ValueError."""

    @wraps(function)
    def call_with_validation(*arguments: Any, **counts: Any) -> Value:
        for name, value in counts.items():
            if value < 0:
                raise ValueError(f"{name} must not be negative")
        return function(*arguments, **counts)

    MEASURES[function.__name__] = call_with_validation
    return call_with_validation


def count(labels: Sequence[Hashable], predictions: Sequence[Hashable], positive: Hashable = 1) -> Counts:
    """Return the confusion counts of the class `positive` against all other classes."""
    require_same_length(labels, predictions, "predictions")
    pairs = Counter(
        (label == positive, prediction == positive) for label, prediction in zip(labels, predictions, strict=True)
    )
    return Counts(pairs[True, True], pairs[False, True], pairs[True, False], pairs[False, False])


@_register_measure
def precision(*, tp: Rational, fp: Rational) -> Fraction | None:
    """Return the fraction of positive predictions that are correct."""
    return divide_or_none(tp, tp + fp)


@_register_measure
def recall(*, tp: Rational, fn: Rational) -> Fraction | None:
    """Return the fraction of positives that are predicted positive: sensitivity, or the true positive rate."""
    return divide_or_none(tp, tp + fn)


@_register_measure
def specificity(*, fp: Rational, tn: Rational) -> Fraction | None:
    """Return the fraction of negatives that are predicted negative."""
    return divide_or_none(tn, tn + fp)


@_register_measure
def fpr(*, fp: Rational, tn: Rational) -> Fraction | None:
    """Return the false positive rate: the fraction of negatives that are predicted positive."""
    return divide_or_none(fp, fp + tn)


@_register_measure
def fnr(*, tp: Rational, fn: Rational) -> Fraction | None:
    """Return the false negative rate: the fraction of positives that are predicted negative."""
    return divide_or_none(fn, fn + tp)


@_register_measure
def npv(*, fn: Rational, tn: Rational) -> Fraction | None:
    """Return the negative predictive value: the fraction of negative predictions that are correct."""
    return divide_or_none(tn, tn + fn)


@_register_measure
def fdr(*, tp: Rational, fp: Rational) -> Fraction | None:
    """Return the false discovery rate: the fraction of positive predictions that are incorrect."""
    return divide_or_none(fp, fp + tp)


@_register_measure
def accuracy(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Fraction | None:
    """Return the fraction of all predictions that are correct."""
    return divide_or_none(tp + tn, tp + fp + fn + tn)


@_register_measure
def prevalence(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Fraction | None:
    """Return the fraction of rows whose label is positive."""
    return divide_or_none(tp + fn, tp + fp + fn + tn)


@_register_measure
def youden_j(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Fraction | None:
    """Return Youden's J: recall minus the false positive rate."""
    return divide_or_none(tp * tn - fp * fn, (tp + fn) * (fp + tn))


@_register_measure
def balanced_accuracy(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Fraction | None:
    """Return the mean of recall and specificity."""
    youden_index = youden_j(tp=tp, fp=fp, fn=fn, tn=tn)
    return None if youden_index is None else (youden_index + 1) / 2


@_register_measure
def f_beta(*, tp: Rational, fp: Rational, fn: Rational, beta: Real) -> Fraction | None:
    """Return the harmonic mean of precision and recall, with recall weighted by `beta` squared."""
    weight = _compute_recall_weight(beta)
    return divide_or_none((1 + weight) * tp, (1 + weight) * tp + weight * fn + fp)


@_register_measure
def f1(*, tp: Rational, fp: Rational, fn: Rational) -> Fraction | None:
    """Return the harmonic mean of precision and recall. It is 0 if there are errors and no true positives."""
    return divide_or_none(2 * tp, 2 * tp + fp + fn)


@_register_measure
def jaccard(*, tp: Rational, fp: Rational, fn: Rational) -> Fraction | None:
    """Return the Jaccard index: true positives divided by the rows that are labelled or predicted positive."""
    return divide_or_none(tp, tp + fp + fn)


@_register_measure
def mcc(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Number | None:
    """Return the Matthews correlation coefficient between labels and predictions."""
    return divide_by_square_root(tp * tn - fp * fn, (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


@_register_measure
def kappa(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Fraction | None:
    """Return Cohen's kappa: agreement corrected for chance."""
    return divide_or_none(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


@_register_measure
def positive_likelihood_ratio(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Fraction | None:
    """Return recall divided by the false positive rate."""
    return divide_or_none(recall(tp=tp, fn=fn), fpr(fp=fp, tn=tn))


@_register_measure
def negative_likelihood_ratio(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Fraction | None:
    """Return the false negative rate divided by specificity."""
    return divide_or_none(fnr(tp=tp, fn=fn), specificity(fp=fp, tn=tn))


@_register_measure
def diagnostic_odds_ratio(*, tp: Rational, fp: Rational, fn: Rational, tn: Rational) -> Fraction | None:
    """Return the odds of a positive prediction for a positive row, divided by those for a negative row."""
    return divide_or_none(tp * tn, fp * fn)


def shares(*, tpr: Real, fpr: Real, prevalence: Real) -> dict[str, Fraction]:
    """Return the four counts as fractions of a population with this `prevalence`. Any measure accepts them."""
    true_positive_rate = convert_to_probability(tpr, "tpr")
    false_positive_rate = convert_to_probability(fpr, "fpr")
    positive_fraction = convert_to_probability(prevalence, "prevalence")
    negative_fraction = 1 - positive_fraction
    return {
        "tp": positive_fraction * true_positive_rate,
        "fp": negative_fraction * false_positive_rate,
        "fn": positive_fraction * (1 - true_positive_rate),
        "tn": negative_fraction * (1 - false_positive_rate),
    }


def precision_from_rates(*, tpr: Real, fpr: Real, prevalence: Real) -> Fraction | None:
    """Return the precision of a classifier with the rates `tpr` and `fpr` at this `prevalence`."""
    cells = shares(tpr=tpr, fpr=fpr, prevalence=prevalence)
    return precision(tp=cells["tp"], fp=cells["fp"])


def f_beta_from_rates(*, precision: Real, recall: Real, beta: Real = 1) -> Fraction:
    """Return F-beta from `precision` and `recall`. It is 0 if either is 0, which matches `f_beta` on the counts."""
    p = convert_to_probability(precision, "precision")
    r = convert_to_probability(recall, "recall")
    weight = _compute_recall_weight(beta)
    return (1 + weight) * p * r / (weight * p + r) if p and r else Fraction(0)


def _compute_recall_weight(beta: Real) -> Fraction:
    if beta < 0:
        raise ValueError("beta must not be negative")
    return convert_to_fraction(beta) ** 2
