"""Metrics over several classes or labels."""

from collections.abc import Hashable
from fractions import Fraction
from typing import cast

from msgspec.structs import replace

from encyclopedia import metrics
from encyclopedia.check.metric_catalog import rows
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs, MissingInputError, create_choice_parser
from encyclopedia.check.metric_catalog.formulas import (
    compute_metric_from_counts,
    format_metric_label,
    read_metric_options,
)
from encyclopedia.check.metric_catalog.result import MetricResult, create_formula_result
from encyclopedia.check.numbers.formatting import format_tex_fraction, format_tex_series, format_tex_value
from encyclopedia.diagnostics.formats import join_with_conjunction
from encyclopedia.metrics.classes import AveragingMethod
from encyclopedia.metrics.values import divide_or_none

AVERAGING_METHODS = ("micro", "macro", "weighted")
CONFUSION_MATRIX_METRICS = ("accuracy", "balanced_accuracy", "kappa", "mcc")


def compute_per_class_counts(inputs: ExampleInputs) -> dict[Hashable, metrics.Counts]:
    """Return the one-versus-rest confusion counts of each class."""
    return (
        metrics.per_label(*rows.read_label_sets(inputs))
        if _has_label_sets(inputs)
        else rows.read_confusion_matrix(inputs).per_class()
    )


def compute_multiclass_metric(name: str, inputs: ExampleInputs) -> MetricResult:
    """Compute the metric `name` with the `average` in `inputs`, or from the confusion matrix if it has that form."""
    if name in CONFUSION_MATRIX_METRICS and "average" not in inputs.options:
        if not _has_label_sets(inputs):
            return _compute_matrix_metric(name, rows.read_confusion_matrix(inputs))
        if name == "accuracy":
            true_sets, predicted_sets, _ = rows.read_label_sets(inputs)
            correct_count = sum(
                true_set == predicted_set for true_set, predicted_set in zip(true_sets, predicted_sets, strict=True)
            )
            return _compute_accuracy(correct_count, len(true_sets), "A row is right only when all its labels are.")
    if "average" not in inputs:
        raise MissingInputError('average ("micro", "macro", "weighted" or "per-class") or positive, for these classes')
    averaging_method = inputs.parse_required("average", create_choice_parser(*AVERAGING_METHODS, "per-class"))
    class_counts = compute_per_class_counts(inputs)
    label = rf"{{{format_metric_label(name)}}}_{{\text{{{averaging_method}}}}}"
    if averaging_method == "micro":
        pooled_counts = metrics.pool(class_counts.values())._asdict()
        return replace(
            compute_metric_from_counts(
                name, pooled_counts, inputs, "The micro average pools the counts of all classes."
            ),
            label=label,
        )
    class_results = {
        str(class_name): compute_metric_from_counts(name, counts._asdict(), inputs)
        for class_name, counts in class_counts.items()
    }
    if averaging_method == "per-class":
        return MetricResult(None, label, per_class_results=class_results)
    value = metrics.average(
        metrics.MEASURES[name],
        class_counts.values(),
        cast(AveragingMethod, averaging_method),
        **read_metric_options(name, inputs),
    )
    weights = [counts.tp + counts.fn if averaging_method == "weighted" else 1 for counts in class_counts.values()]
    notes = []
    if undefined_classes := [class_name for class_name, result in class_results.items() if result.value is None]:
        noun = "class" if len(undefined_classes) == 1 else "classes"
        notes.append(
            f"{name} is undefined for {noun} {join_with_conjunction(undefined_classes)}, "
            f"and counts as zero in the {averaging_method} average."
        )

    def format_steps() -> tuple[str, ...]:
        terms = [format_tex_value(result.value or 0) for result in class_results.values()]
        if averaging_method == "macro":
            return format_tex_fraction(rf"\sum_c {{{format_metric_label(name)}}}_c", "C"), format_tex_fraction(
                format_tex_series(terms), len(terms)
            )
        terms = [rf"{weight} \cdot {term}" for weight, term in zip(weights, terms, strict=True)]
        return format_tex_fraction(
            rf"\sum_c n_c\,{{{format_metric_label(name)}}}_c", r"\sum_c n_c"
        ), format_tex_fraction(format_tex_series(terms), sum(weights))

    return MetricResult(value, label, format_steps, tuple(notes))


def _has_label_sets(inputs: ExampleInputs) -> bool:
    return "matrix" not in inputs and rows.is_multi_label(inputs)


def _compute_accuracy(correct_count: int, row_count: int, *notes: str) -> MetricResult:
    slots = {"right": correct_count, "rows": row_count}
    return create_formula_result(
        divide_or_none(correct_count, row_count),
        format_metric_label("accuracy"),
        r"\frac{<right>}{<rows>}",
        slots,
        *notes,
    )


def _compute_matrix_metric(name: str, matrix: metrics.Matrix) -> MetricResult:
    correct_count, row_count, marginal_product_sum = matrix.agreement()
    class_counts = matrix.per_class().values()
    if name == "accuracy":
        return _compute_accuracy(correct_count, row_count)
    if name == "kappa":
        slots: dict[str, Fraction | int | None] = {
            "p_o": matrix.accuracy(),
            "p_e": divide_or_none(marginal_product_sum, row_count * row_count),
        }
        return create_formula_result(
            matrix.kappa(), format_metric_label(name), r"\frac{<p_o> - <p_e>}{1 - <p_e>}", slots
        )
    if name == "mcc":
        slots = {"right": correct_count, "n": row_count, r"\sum_c t_c p_c": marginal_product_sum}
        slots[r"\sum_c t_c^2"] = sum((counts.tp + counts.fn) ** 2 for counts in class_counts)
        slots[r"\sum_c p_c^2"] = sum((counts.tp + counts.fp) ** 2 for counts in class_counts)
        template = format_tex_fraction(
            r"<right> \cdot <n> - <\sum_c t_c p_c>", r"\sqrt{(<n>^2 - <\sum_c t_c^2>)(<n>^2 - <\sum_c p_c^2>)}"
        )
        note = "For class c, t is the number of its rows and p the number of its predictions."
        return create_formula_result(matrix.mcc(), format_metric_label(name), template, slots, note)
    recalls = [
        format_tex_fraction(counts.tp, counts.tp + counts.fn) for counts in class_counts if counts.tp + counts.fn
    ]
    steps = (
        format_tex_fraction(r"\sum_c \mathrm{Recall}_c", "C"),
        format_tex_fraction(format_tex_series(recalls), len(recalls)),
    )
    return MetricResult(matrix.balanced_accuracy(), format_metric_label(name), lambda: steps)
