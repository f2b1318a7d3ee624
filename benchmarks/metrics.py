"""Time the metrics library against scikit-learn, and time the checks that use it."""

import time
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from random import Random

lazy import numpy
lazy from sklearn import metrics as reference

from encyclopedia import metrics
from encyclopedia.check.examples.equations import check_equations
from encyclopedia.check.examples.verification import check_example
from encyclopedia.check.numbers.source_matching import SourceExcerpt, match_numbers
from encyclopedia.model.entry import Example

EQUIVALENT_FUNCTIONS = (
    ("roc_auc", "roc_auc_score"),
    ("average_precision", "average_precision_score"),
    ("precision_recall_curve", "precision_recall_curve"),
    ("roc_curve", "roc_curve"),
)


def measure_cpu_seconds(function: Callable[[], object], call_count: int) -> float:
    """Return the CPU time of one call of `function`: the minimum over three rounds of `call_count` calls."""
    rounds = []
    for _ in range(3):
        start = time.process_time()
        for _ in range(call_count):
            function()
        rounds.append((time.process_time() - start) / call_count)
    return min(rounds)


def format_duration(elapsed: float) -> str:
    """Format `elapsed`, given in seconds, as s, ms or µs."""
    return (
        f"{elapsed:.2f} s"
        if elapsed >= 0.1
        else f"{elapsed * 1e3:.1f} ms"
        if elapsed >= 1e-3
        else f"{elapsed * 1e6:.0f} µs"
    )


def compare_with_scikit_learn(score_count: int, call_count: int, target: str) -> list[tuple[str, str, str]]:
    """Return a row for each function. Each library gets its native input: lists for ours, arrays for scikit-learn."""
    random = Random(1)
    labels = [int(random.random() < 0.3) for _ in range(score_count)]
    scores = [random.random() + 0.3 * label for label in labels]
    arrays = numpy.array(labels), numpy.array(scores)
    result_rows = []
    for name, reference_name in EQUIVALENT_FUNCTIONS:
        our_seconds = measure_cpu_seconds(partial(getattr(metrics, name), labels, scores), call_count)
        reference_seconds = measure_cpu_seconds(partial(getattr(reference, reference_name), *arrays), call_count)
        ratio = our_seconds / reference_seconds
        result = f"{format_duration(our_seconds)}, {ratio:.2f} × scikit-learn's {format_duration(reference_seconds)}"
        result_rows.append((f"`{name}`, {score_count:,} scores", result, target))
    return result_rows


def measure_metrics() -> list[tuple[str, str, str]]:
    """Return a (work, result, target) row for each measurement."""
    equation = (r"P=\frac{TP}{TP+FP},\qquad R=\frac{TP}{TP+FN},\qquad F_1=\frac{2PR}{P+R}",)
    symbols = {"P": "precision", "R": "recall", "F_1": "f1"}
    expect = {"precision": Decimal("0.75"), "recall": Decimal("0.6")}
    example = Example(text="Precision is 75% and recall 0.6.", given={"tp": 9, "fp": 3, "fn": 6}, expect=expect)
    claim, source = "51 percent kept at 80 and 95 percent precision", "| run 7 | 0.5123 | 0.80 | 0.95 | 1,200 rows |"
    checks = (
        ("Check an example of counts", partial(check_example, example, equation, symbols), 100),
        ("Check three equations on 200 inputs each", partial(check_equations, equation, symbols), 3),
        ("Find a claim's three numbers in its source", partial(match_numbers, claim, [SourceExcerpt(source)]), 500),
    )
    return [
        *compare_with_scikit_learn(1_000_000, 1, "within 3 ×"),
        *compare_with_scikit_learn(100, 50, ""),
        *((label, format_duration(measure_cpu_seconds(call, call_count)), "") for label, call, call_count in checks),
    ]


if __name__ == "__main__":
    for row in measure_metrics():
        print(" | ".join(row))
