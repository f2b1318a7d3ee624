"""Metrics of classification decisions, from any input that determines confusion counts."""

from functools import partial

from msgspec.structs import replace

from encyclopedia import metrics
from encyclopedia.check.metric_catalog import averages, boxes, ranking, rates, rows
from encyclopedia.check.metric_catalog.example_inputs import (
    ExampleInputs,
    MissingInputError,
    create_list_parser,
    parse_class_label,
    parse_count,
    parse_number,
)
from encyclopedia.check.metric_catalog.formulas import ConfusionCounts, compute_metric_from_counts
from encyclopedia.check.metric_catalog.result import (
    MetricFunction,
    MetricResult,
    create_count_result,
    create_formula_result,
)
from encyclopedia.check.numbers.formatting import format_plain_value
from encyclopedia.diagnostics.formats import join_with_conjunction

COUNT_KEYS = metrics.Counts._fields
_TOTAL_TERMS = {
    "n": COUNT_KEYS,
    "positives": ("tp", "fn"),
    "negatives": ("fp", "tn"),
    **{key: (key,) for key in COUNT_KEYS},
}


def is_multiclass(inputs: ExampleInputs) -> bool:
    """Return whether `inputs` have several classes, as opposed to one positive class and the rest."""
    if "positive" in inputs and "average" not in inputs.options:
        return False
    if "matrix" in inputs:
        return True
    return "labels" in inputs and (
        ("average" in inputs and ("predictions" in inputs or "threshold" in inputs))
        or ("predictions" in inputs and not rows.is_binary(inputs))
    )


def compute_binary_counts(inputs: ExampleInputs) -> tuple[ConfusionCounts, tuple[str, ...]] | None:
    """Return the binary counts that `inputs` contain or determine, with notes on their derivation, or None."""
    if "matrix" in inputs and "positive" in inputs:
        positive = inputs.parse_required("positive", parse_class_label)
        class_counts = rows.read_confusion_matrix(inputs).per_class()
        if positive not in class_counts:
            raise ValueError("the positive class is not one of the matrix's classes")
        return class_counts[positive]._asdict(), ()
    if "labels" in inputs and ("predictions" in inputs or ("scores" in inputs and "threshold" in inputs)):
        counts = metrics.count(
            rows.read_binary_labels(inputs, "labels"), rows.read_binary_predictions(inputs)
        )._asdict()
        if "predictions" in inputs:
            return counts, ()
        threshold = inputs.parse_required("threshold", parse_number)
        return counts, (f"A row is called positive at score ≥ {format_plain_value(threshold)}.",)
    if "truths" in inputs or "detections" in inputs:
        return boxes.count_detection_matches(inputs)
    if ranking.has_ranking(inputs) and "k" in inputs:
        return ranking.count_top_k_decisions(inputs), ("The first k items are the positive decisions.",)
    counts = {key: inputs.parse_required(key, parse_count) for key in COUNT_KEYS if key in inputs}
    return (counts, ()) if counts else None


def _compute_decision_metric(name: str, inputs: ExampleInputs) -> MetricResult:
    if is_multiclass(inputs):
        return averages.compute_multiclass_metric(name, inputs)
    if "average" in inputs.options:
        raise MissingInputError("labels and predictions, or matrix")
    counts_and_notes = compute_binary_counts(inputs)
    if counts_and_notes is None:
        if not any(key in inputs for key in rates.RATE_KEYS):
            raise MissingInputError(
                _describe_missing_inputs(
                    inputs, [key for key in metrics.needs(metrics.MEASURES[name]) if key not in inputs]
                )
            )
        return rates.compute_metric_from_rates(name, inputs, None)
    counts, notes = counts_and_notes
    if "prevalence" in inputs and rates.depends_on_prevalence(name):
        result = rates.compute_metric_from_rates(name, inputs, counts)
        prevalence_note = "Recall and the false positive rate are those of the counts; prevalence is the one given."
        return replace(result, notes=(*notes, prevalence_note, *result.notes))
    return compute_metric_from_counts(name, counts, inputs, *notes)


def _compute_total(name: str, inputs: ExampleInputs) -> MetricResult:
    count_keys = _TOTAL_TERMS[name]
    if name == "n" and "labels" in inputs:
        return create_count_result(len(inputs.parse_required("labels", create_list_parser(id))), name)
    if name == "n" and ranking.has_ranking(inputs):
        return create_count_result(ranking.get_collection_size(inputs), name)
    if name in ("positives", "negatives") and "labels" in inputs:
        return create_count_result(rows.read_binary_labels(inputs, "labels").count(name == "positives"), name)
    if is_multiclass(inputs):
        raise MissingInputError("positive, to say which class is counted")
    counts_and_notes = compute_binary_counts(inputs)
    if counts_and_notes is None and "n" in inputs and any(key in inputs for key in rates.RATE_KEYS):
        population_size = inputs.parse_required("n", parse_count)
        proportions = rates.compute_population_proportions(inputs, None)
        counts_and_notes = (
            {key: proportion * population_size for key, proportion in proportions.items()},
            (f"Counts are those expected in {population_size:,} rows.",),
        )
    counts, notes = counts_and_notes or ({}, ())
    if missing_keys := [key for key in count_keys if key not in counts]:
        raise MissingInputError(_describe_missing_inputs(inputs, missing_keys))
    total = create_count_result(sum(counts[key] for key in count_keys), name.upper() if name in COUNT_KEYS else name)
    template = " + ".join(f"<{key.upper()}>" for key in count_keys)
    return create_formula_result(
        total.value, total.label, template, {key.upper(): counts[key] for key in count_keys}, *notes
    )


def _describe_missing_inputs(inputs: ExampleInputs, missing_count_keys: list[str]) -> str:
    if "scores" in inputs:
        return "threshold" if "labels" in inputs else "labels"
    if "labels" in inputs or "predictions" in inputs:
        return "predictions" if "labels" in inputs else "labels"
    return "k" if "ranking" in inputs else join_with_conjunction(missing_count_keys)


DECISION_METRICS: dict[str, MetricFunction] = {
    **{name: partial(_compute_decision_metric, name) for name in metrics.MEASURES},
    **{name: partial(_compute_total, name) for name in _TOTAL_TERMS},
}
