"""Tests that results are exact, that an undefined result is None, and that invalid input raises ValueError."""

import doctest
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from encyclopedia import metrics


def test_documented_examples_pass_as_doctests():
    text = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text(encoding="utf-8").replace("```", "")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "metrics.md", None, 0))
    assert result.attempted > 5 and not result.failed


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (metrics.mcc(tp=3, fp=1, fn=1, tn=3), Fraction(1, 2)),
        (metrics.precision_from_rates(tpr=0.9, fpr=Decimal("0.1"), prevalence=Fraction(1, 100)), Fraction(1, 12)),
        (metrics.f_beta_from_rates(precision=0.6, recall=0.75, beta=2), Fraction(5, 7)),
        (metrics.f_beta_from_rates(precision=0, recall=0), Fraction(0)),
        (metrics.diagnostic_odds_ratio(tp=6, fp=4, fn=2, tn=8), Fraction(6)),
        (metrics.prevalence(tp=6, fp=4, fn=2, tn=8), Fraction(2, 5)),
        (metrics.average_precision([1, 0, 1], [3, 2, 1]), Fraction(5, 6)),
        (metrics.calibration_error([1, 0, 1, 1], [0.1, 0.1, 0.15, 1.0]), Fraction(33, 80)),
        (metrics.enrichment_factor([1, 0, 1], 2, relevant=5, size=100), Fraction(10)),
        (metrics.top_count(250, 0.01), 3),
        (metrics.top_count(100, 0.07), 7),
    ],
)
def test_rational_results_are_exact(value, expected):
    assert (value, type(value)) == (expected, type(expected))


def test_undefined_result_is_none():
    zero_counts = metrics.Counts(0, 0, 0, 0)
    values = [
        zero_counts.measure(metric_function) for name, metric_function in metrics.MEASURES.items() if name != "f_beta"
    ]
    score_metrics = metrics.roc_auc, metrics.average_precision, metrics.best_threshold, metrics.roc_curve
    values += [
        score_metric([], [])
        for score_metric in (*score_metrics, metrics.brier_score, metrics.log_loss, metrics.calibration_error)
    ]
    values += [metrics.iou([0] * 4, [0] * 4), metrics.coco_average_precision([], []), metrics.enrichment_factor([0], 1)]
    assert set(values) == {None}


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: metrics.precision(tp=-1, fp=3), "negative"),
        (lambda: metrics.count([1], [1, 0]), "1 items but predictions has 2"),
        (lambda: metrics.roc_auc([1, 2], [1, 0]), "0 or 1"),
        (lambda: metrics.roc_auc([1, 0], [1, float("nan")]), "NaN"),
        (lambda: metrics.brier_score([1], [1.5]), "between 0 and 1"),
        (lambda: metrics.precision_at_k([1], 0), "at least 1"),
        (lambda: metrics.recall_at_k([1, 1], 1, relevant=1), "contains 2"),
        (lambda: metrics.ndcg([3], judged=[1]), "grades"),
        (lambda: metrics.enrichment_factor([1], 2), "only 1"),
        (lambda: metrics.iou([1, 1, 0, 0], [0, 0, 1, 1]), "x1 ≤ x2"),
        (lambda: metrics.confusion_matrix("ab", "ab", "a"), 'leaves out "b"'),
        (lambda: metrics.average(metrics.f1, [], "mean"), "macro"),
    ],
)
def test_invalid_input_raises_value_error(call, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        call()
