"""Tests for running invariance claims."""

import re
import tomllib
from decimal import Decimal

import pytest

from encyclopedia.check.examples.invariance import run_invariance_claim
from encyclopedia.check.metric_catalog import catalog
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs
from encyclopedia.check.metric_catalog.transformations import TRANSFORMATIONS
from encyclopedia.model.entry import Invariance

# In the order of TRANSFORMATIONS: add negatives, scale, prevalence, swap, monotone, shuffle. "=" means invariant.
EXPECTED_OUTCOMES = {
    "precision": "==xxx=",
    "recall": "===xx=",
    "fpr": "x==xx=",
    "accuracy": "x=x=x=",
    "balanced_accuracy": "x===x=",
    "f1": "==xxx=",
    "macro_f1": "x=x=x=",
    "mcc": "x=x=x=",
    "youden_j": "x===x=",
    "roc_auc": "x=====",
    "average_precision": "==xx==",
    "best_f1": "==xx==",
    "brier_score": "x=x=x=",
    "precision_at_k": "=xxx==",
    "ndcg": "=xxx==",
}


def run_claim(metric, transformation, outcome=None):
    return run_invariance_claim(Invariance(claim="It stays.", metric=metric, under=transformation, outcome=outcome))


@pytest.mark.parametrize(("metric", "expected_outcomes"), EXPECTED_OUTCOMES.items())
def test_metric_has_the_expected_outcome_under_each_transformation(metric, expected_outcomes):
    assert (
        "".join("=x"[run_claim(metric, transformation)[0].outcome == "failed"] for transformation in TRANSFORMATIONS)
        == expected_outcomes
    )


@pytest.mark.parametrize(
    ("metric", "transformation"), [("accuracy", "add-true-negatives"), ("recall", "monotone-scores")]
)
def test_counterexample_is_small_and_reproducible(metric, transformation):
    detail = run_claim(metric, transformation)[0].detail
    original_inputs, original_value, changed_inputs, changed_value = re.fullmatch(
        r"At (.*), it is (.*)\. With (.*), it is (.*)\.", detail
    ).groups()
    table = {}
    for assignments, reported_value in ((original_inputs, original_value), (changed_inputs, changed_value)):
        table |= tomllib.loads(f"t = {{ {assignments} }}", parse_float=Decimal)["t"]
        value = catalog.compute_metric(catalog.parse_metric_name(metric), ExampleInputs(table)).value
        assert value == pytest.approx(float(reported_value.split()[-1]), abs=1e-3)
    assert len(detail) < 160 and original_value != changed_value


@pytest.mark.parametrize(
    ("metric", "outcome", "expected_codes"),
    [
        ("recall", "survived", []),
        ("recall", "predicted", []),
        ("recall", "failed", ["wrong-invariance"]),
        ("recall", "proved", ["bad-invariance"]),
        ("accuracy", "failed", []),
        ("accuracy", "boundary", []),
        ("accuracy", "survived", ["wrong-invariance"]),
        ("accuracy", "predicted", ["wrong-invariance"]),
        ("accuracy", "proved", ["wrong-invariance"]),
    ],
)
def test_declared_outcome_is_compared_with_the_trial_outcome(metric, outcome, expected_codes):
    problems = run_claim(metric, "add-true-negatives", outcome)[1]
    assert [(problem.code, problem.location.key_path) for problem in problems] == [
        (code, ("outcome",)) for code in expected_codes
    ]


@pytest.mark.parametrize(
    ("metric", "transformation", "key", "expected_message"),
    [
        ("recal", "scale-counts", "metric", 'mean "recall"'),
        ("recall", "scale-count", "under", 'mean "scale-counts"'),
        ("recall", "", "metric", "needs `under`"),
        ("", "scale-counts", "under", "needs a `metric`"),
        ("iou", "shuffle-rows", "under", "cannot be run"),
    ],
)
def test_invalid_claim_is_reported(metric, transformation, key, expected_message):
    trial, (problem,) = run_claim(metric, transformation, "survived")
    assert (trial, problem.code, problem.location.key_path) == (None, "bad-invariance", (key,))
    assert expected_message in problem.message + problem.hint
