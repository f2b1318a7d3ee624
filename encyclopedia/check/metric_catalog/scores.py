"""Metrics of labels and scores that need no threshold."""

from functools import partial

from encyclopedia import metrics
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs, create_choice_parser, parse_count
from encyclopedia.check.metric_catalog.formulas import (
    compute_metric_from_counts,
    format_metric_label,
    read_metric_options,
)
from encyclopedia.check.metric_catalog.result import (
    MetricFunction,
    MetricResult,
    create_count_result,
    create_formula_result,
)
from encyclopedia.check.metric_catalog.rows import read_labels_and_scores
from encyclopedia.check.numbers.formatting import format_tex_fraction, format_tex_series, format_tex_value

_MAXIMIZABLE_METRICS = ("f1", "f_beta", "youden_j", "accuracy", "balanced_accuracy", "mcc", "kappa", "jaccard")
_PAIR_COUNT_NAMES = ("ordered_pairs", "tied_pairs", "pairs")


def _compute_roc_auc(inputs: ExampleInputs) -> MetricResult:
    labels, scores = read_labels_and_scores(inputs)
    slots = dict(zip(("ordered", "tied", "pairs"), metrics.ordered_pairs(labels, scores), strict=True))
    note = "A pair is a positive and a negative. It is ordered when the positive scores higher; a tie counts a half."
    template = r"\frac{<ordered> + \frac{1}{2} \cdot <tied>}{<pairs>}"
    return create_formula_result(metrics.roc_auc(labels, scores), r"\mathrm{AUC}", template, slots, note)


def _count_pairs(name: str, inputs: ExampleInputs) -> MetricResult:
    return create_count_result(
        metrics.ordered_pairs(*read_labels_and_scores(inputs))[_PAIR_COUNT_NAMES.index(name)], name.replace("_", " ")
    )


def compute_threshold_average_precision(inputs: ExampleInputs) -> MetricResult:
    """Compute the average precision over all score thresholds, without interpolation."""
    labels, scores = read_labels_and_scores(inputs)

    def format_steps() -> tuple[str, ...]:
        _, tp_counts, fp_counts = metrics.curve(labels, scores)
        increments = [
            (tp - previous_tp, tp, tp + fp)
            for previous_tp, tp, fp in zip([0, *tp_counts], tp_counts, fp_counts, strict=False)
        ]
        terms = [
            rf"{format_tex_fraction(tp_increase, tp_counts[-1])} \cdot {format_tex_fraction(tp_count, predicted_count)}"
            for tp_increase, tp_count, predicted_count in increments
            if tp_increase
        ]
        return r"\sum_t (R_t - R_{t-1})\,P_t", format_tex_series(terms) if terms else ""

    note = "Average precision is not interpolated, and tied scores are one step."
    return MetricResult(metrics.average_precision(labels, scores), r"\mathrm{AP}", format_steps, (note,))


def _maximize_metric(name: str | None, inputs: ExampleInputs) -> MetricResult:
    """Return the maximum of the metric `name` over thresholds or, if `name` is None, the best threshold."""
    labels, scores = read_labels_and_scores(inputs)
    metric_name = (
        name
        or inputs.parse_optional(
            "maximize", create_choice_parser(*(choice.replace("_", "-") for choice in _MAXIMIZABLE_METRICS))
        )
        or "f1"
    )
    metric_name = metric_name.replace("-", "_")
    optimum = metrics.best_threshold(
        labels, scores, metrics.MEASURES[metric_name], **read_metric_options(metric_name, inputs)
    )
    label = (
        rf"\max_t {format_metric_label(metric_name)}"
        if name
        else rf"\operatorname{{argmax}}_t {format_metric_label(metric_name)}"
    )
    notes = ("Each distinct score is tried as the threshold; of equally good ones, the highest is taken.",)
    if optimum is None or name is None:
        return MetricResult(optimum and optimum[0], label, notes=notes)
    optimum_result = compute_metric_from_counts(
        metric_name, metrics.counts_at(labels, scores, optimum[0])._asdict(), inputs
    )
    return MetricResult(
        optimum[1],
        label,
        lambda: (
            rf"{optimum_result.label}\text{{ at }}{format_tex_value(optimum[0])}",
            optimum_result.format_steps()[1],
        ),
        notes,
    )


def _compute_brier_score(inputs: ExampleInputs) -> MetricResult:
    labels, scores = read_labels_and_scores(inputs)

    def format_steps() -> tuple[str, ...]:
        terms = [f"({format_tex_value(score)} - {label})^2" for label, score in zip(labels, scores, strict=True)]
        return r"\frac{1}{n}\sum_i (p_i - y_i)^2", format_tex_fraction(format_tex_series(terms), len(terms))

    return MetricResult(metrics.brier_score(labels, scores), r"\mathrm{Brier}", format_steps)


def _compute_log_loss(inputs: ExampleInputs) -> MetricResult:
    labels, scores = read_labels_and_scores(inputs)
    true_label_probabilities = [
        probability if label else 1 - probability for label, probability in zip(labels, scores, strict=True)
    ]

    def format_steps() -> tuple[str, ...]:
        terms = [
            rf"\ln {format_tex_value(probability) if probability else '2^{-52}'}"
            for probability in true_label_probabilities
        ]
        return r"-\frac{1}{n}\sum_i \ln p_i(y_i)", "-" + format_tex_fraction(format_tex_series(terms), len(terms))

    notes = ("A probability of zero for the true label is raised to 2⁻⁵².",) if 0 in true_label_probabilities else ()
    return MetricResult(metrics.log_loss(labels, scores), r"\text{Log loss}", format_steps, notes)


def get_bin_count(inputs: ExampleInputs) -> int:
    """Return the number of bins for the calibration error, which defaults to 10."""
    return inputs.parse_required("bins", parse_count) if "bins" in inputs else 10


def _compute_calibration_error(inputs: ExampleInputs) -> MetricResult:
    labels, scores = read_labels_and_scores(inputs)
    bin_count = get_bin_count(inputs)

    def format_steps() -> tuple[str, ...]:
        terms = [
            rf"{format_tex_fraction(row_count, len(labels))}"
            rf"\left|{format_tex_value(predicted)} - {format_tex_value(observed)}\right|"
            for row_count, predicted, observed in metrics.calibration_bins(labels, scores, bin_count)
        ]
        return r"\sum_b \frac{n_b}{n}\left|\bar{p}_b - \bar{y}_b\right|", format_tex_series(terms)

    note = f"Calibration uses {bin_count} bins of equal width; a probability on an edge goes to the lower bin."
    return MetricResult(metrics.calibration_error(labels, scores, bin_count), r"\mathrm{ECE}", format_steps, (note,))


SCORE_METRICS: dict[str, MetricFunction] = {
    "roc_auc": _compute_roc_auc,
    "brier_score": _compute_brier_score,
    "log_loss": _compute_log_loss,
    "calibration_error": _compute_calibration_error,
    "best_threshold": partial(_maximize_metric, None),
    **{f"best_{name}": partial(_maximize_metric, name) for name in _MAXIMIZABLE_METRICS},
    **{name: partial(_count_pairs, name) for name in _PAIR_COUNT_NAMES},
}
