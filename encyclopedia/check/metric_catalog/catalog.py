"""The registry of metrics and their aliases, and the default meanings of names in equations."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from encyclopedia import metrics
from encyclopedia.check.metric_catalog import averages, boxes, decisions, ranking, rows, scores
from encyclopedia.check.metric_catalog.example_inputs import (
    INPUT_SYNONYMS,
    ExampleInputs,
    InvalidExampleError,
    MissingInputError,
    create_list_parser,
    parse_number,
)
from encyclopedia.check.metric_catalog.result import MetricFunction, MetricResult
from encyclopedia.expressions.errors import UndefinedValueError
from encyclopedia.expressions.evaluator import ExpressionValue
from encyclopedia.expressions.names import normalize_key_name


class MetricSpec(NamedTuple):
    """A metric with the options that its name sets, as in macro_f1 and precision_at_5."""

    metric_name: str
    options: tuple[tuple[str, object], ...] = ()


def _compute_average_precision(inputs: ExampleInputs) -> MetricResult:
    if "truths" in inputs or "detections" in inputs:
        return boxes.compute_detection_average_precision(inputs)
    return (
        ranking.compute_ranked_average_precision(inputs)
        if "ranking" in inputs
        else scores.compute_threshold_average_precision(inputs)
    )


def _compute_precision_at_each_rank(inputs: ExampleInputs) -> list[Fraction]:
    grades = ranking.read_relevance_grades(inputs)[0]
    return [metrics.precision_at_k(grades, k) for k in range(1, len(grades) + 1)]


METRIC_FUNCTIONS: dict[str, MetricFunction] = {
    **decisions.DECISION_METRICS,
    **scores.SCORE_METRICS,
    **ranking.RANKING_METRICS,
    **boxes.DETECTION_METRICS,
    "average_precision": _compute_average_precision,
}
# The inputs that an equation may read in addition to metrics.
INPUT_READERS: dict[str, Callable[[ExampleInputs], Fraction | list[int] | list[Fraction]]] = {
    "beta": lambda inputs: inputs.parse_required("beta", parse_number),
    "k": lambda inputs: inputs.parse_required("k", parse_number),
    "threshold": lambda inputs: inputs.parse_required("threshold", parse_number),
    "labels": lambda inputs: rows.read_binary_labels(inputs, "labels"),
    "predictions": rows.read_binary_predictions,
    "scores": lambda inputs: inputs.parse_required("scores", create_list_parser(parse_number)),
    "ranking": lambda inputs: ranking.read_relevance_grades(inputs)[0],
    "precisions": _compute_precision_at_each_rank,
}
OPTION_KEYS = (
    *("threshold", "beta", "k", "average", "prevalence", "positive", "classes"),
    *("bins", "maximize", "fraction", "relevant", "iou_threshold", "box_format"),
)
DATA_KEYS = (
    *("tp", "fp", "fn", "tn", "tpr", "fpr", "fnr", "specificity", "precision", "recall", "labels", "predictions"),
    *("scores", "matrix", "ranking", "boxes", "truths", "detections"),
)
# Keys that may be in both `given` and `expect`.
OPTION_AND_METRIC_KEYS = ("relevant",)
INPUT_KEYS = (*DATA_KEYS, *OPTION_KEYS)

METRIC_ALIASES = {
    **INPUT_SYNONYMS,
    "f1": "F_1 f1_score dice",
    "f_beta": "F_beta fbeta",
    "youden_j": "youden informedness",
    "roc_auc": "auc auroc",
    "average_precision": "ap",
    "brier_score": "brier",
    "calibration_error": "ece",
    "positive_likelihood_ratio": "lr_plus",
    "negative_likelihood_ratio": "lr_minus",
    "enrichment_factor": "ef",
    "reciprocal_rank": "rr",
    "precision_at_k": "P@k p@k",
    "recall_at_k": "R@k r@k",
    "average_precision_at_k": "ap@k",
}
_CANONICAL_NAMES = {normalize_key_name(name): name for name in (*METRIC_FUNCTIONS, *INPUT_READERS)}
_CANONICAL_NAMES |= {
    normalize_key_name(name.replace("_at_", "@").replace("_", "")): name for name in METRIC_FUNCTIONS if "_at_" in name
}
_CANONICAL_NAMES |= {
    normalize_key_name(alias): name for name, aliases in METRIC_ALIASES.items() for alias in aliases.split()
}
# Letters that are conventional in equations, but would be unclear in `expect`.
_EQUATION_SYMBOLS = {
    "pi": "prevalence",
    "tau": "threshold",
    "K": "k",
    "y": "labels",
    "y_hat": "predictions",
    "p": "scores",
    "s": "scores",
    "rel": "ranking",
    "|AcapB|": "intersection",
    "|AcupB|": "union",
    "|A|": "first_area",
    "|B|": "second_area",
}
CONVENTIONAL_NAMES = frozenset((*_CANONICAL_NAMES, *_EQUATION_SYMBOLS))


@lru_cache(maxsize=1024)
def parse_metric_name(key: str) -> MetricSpec | None:
    """Return the metric or input that `key` names in `expect`, `symbols` or an equation, or None."""
    name = normalize_key_name(key)
    if name in _CANONICAL_NAMES:
        return MetricSpec(_CANONICAL_NAMES[name])
    for averaging_method in averages.AVERAGING_METHODS:
        base_name = key.lower().removeprefix(averaging_method).removesuffix(averaging_method).strip("_- ")
        if (
            base_name != key.lower()
            and (metric_name := _CANONICAL_NAMES.get(normalize_key_name(base_name))) in metrics.MEASURES
        ):
            return MetricSpec(metric_name or "", (("average", averaging_method),))
    if cutoff_match := re.fullmatch(r"(.+?)(?:@|_?at_?)([1-9][0-9]{0,8})", key):
        metric_name = _CANONICAL_NAMES.get(normalize_key_name(cutoff_match[1].replace("_", "") + "@k"))
        return MetricSpec(metric_name, (("k", int(cutoff_match[2])),)) if metric_name else None
    return None


def resolve_conventional_name(name: str) -> MetricSpec | None:
    """Return the metric or input that `name` conventionally means in an equation, or None."""
    return MetricSpec(_EQUATION_SYMBOLS[name]) if name in _EQUATION_SYMBOLS else parse_metric_name(name)


def compute_metric(metric: MetricSpec, inputs: ExampleInputs) -> MetricResult:
    """Compute `metric` from `inputs`. Raise MissingInputError or InvalidExampleError if they are absent or invalid."""
    try:
        return METRIC_FUNCTIONS[metric.metric_name](inputs.copy_with_options(**dict(metric.options)))
    except (ValueError, OverflowError) as error:
        raise InvalidExampleError(str(error) if isinstance(error, ValueError) else "a number is too large") from None


def compute_equation_input(metric: MetricSpec, inputs: ExampleInputs) -> ExpressionValue | None:
    """Return the value of `metric`, which may name an input, or None if `inputs` do not determine it."""
    try:
        if metric.metric_name in INPUT_READERS:
            value = INPUT_READERS[metric.metric_name](inputs)
            return tuple(map(Fraction, value)) if isinstance(value, list) else value
        if not metric.options and metric.metric_name in inputs and metric.metric_name not in OPTION_AND_METRIC_KEYS:
            return inputs.parse_required(metric.metric_name, parse_number)
        result = compute_metric(metric, inputs)
    except MissingInputError:
        return None
    except ValueError as error:
        raise InvalidExampleError(str(error)) from None
    if result.per_class_results is not None:
        return tuple(class_result.value or Fraction(0) for class_result in result.per_class_results.values())
    if result.value is None:
        raise UndefinedValueError
    return result.value
