"""Metrics computed from rates instead of counts, or at a prevalence other than the sample's."""

from fractions import Fraction

from encyclopedia import metrics
from encyclopedia.check.metric_catalog.example_inputs import (
    ExampleInputs,
    InvalidExampleError,
    MissingInputError,
    parse_rate,
)
from encyclopedia.check.metric_catalog.formulas import (
    ConfusionCounts,
    compute_metric_from_counts,
    format_metric_label,
    read_metric_options,
)
from encyclopedia.check.metric_catalog.result import MetricResult, create_formula_result
from encyclopedia.check.numbers.formatting import format_plain_value

RATE_KEYS = ("recall", "fnr", "fpr", "specificity", "precision")
# These metrics are independent of prevalence.
_RATE_FORMULAS = {
    "recall": "<TPR>",
    "fnr": "1 - <TPR>",
    "fpr": "<FPR>",
    "specificity": "1 - <FPR>",
    "youden_j": "<TPR> - <FPR>",
    "balanced_accuracy": r"\frac{<TPR> + (1 - <FPR>)}{2}",
    "positive_likelihood_ratio": r"\frac{<TPR>}{<FPR>}",
    "negative_likelihood_ratio": r"\frac{1 - <TPR>}{1 - <FPR>}",
    "diagnostic_odds_ratio": r"\frac{<TPR> \cdot (1 - <FPR>)}{<FPR> \cdot (1 - <TPR>)}",
}
_BAYES_FORMULA = r"\frac{<\pi> \cdot <TPR>}{<\pi> \cdot <TPR> + (1 - <\pi>) \cdot <FPR>}"
_F_SCORE_FORMULAS = {
    "f1": r"\frac{2 \cdot <P> \cdot <R>}{<P> + <R>}",
    "f_beta": r"\frac{(1 + {<\beta>}^2) \cdot <P> \cdot <R>}{{<\beta>}^2 \cdot <P> + <R>}",
}


def compute_known_rates(inputs: ExampleInputs, counts: ConfusionCounts | None) -> dict[str, Fraction]:
    """Return whichever of "TPR" and "FPR" are known, from `counts` or, if that is None, from the rates in `inputs`."""
    rates = {}
    for slot, rate_key, complement_key, numerator_key, other_key in (
        ("TPR", "recall", "fnr", "tp", "fn"),
        ("FPR", "fpr", "specificity", "fp", "tn"),
    ):
        if counts is not None:
            if numerator_key in counts and other_key in counts and counts[numerator_key] + counts[other_key]:
                rates[slot] = Fraction(counts[numerator_key], counts[numerator_key] + counts[other_key])
        elif rate_key in inputs:
            rates[slot] = inputs.parse_required(rate_key, parse_rate)
            if complement_key in inputs and inputs.parse_required(complement_key, parse_rate) != 1 - rates[slot]:
                raise InvalidExampleError(f"{rate_key} and {complement_key} must add up to 1", complement_key)
        elif complement_key in inputs:
            rates[slot] = 1 - inputs.parse_required(complement_key, parse_rate)
    return rates


def depends_on_prevalence(name: str) -> bool:
    """Return whether the metric `name` changes with prevalence when TPR and FPR are fixed."""
    return name not in _RATE_FORMULAS


def compute_population_proportions(inputs: ExampleInputs, counts: ConfusionCounts | None) -> dict[str, Fraction]:
    """Return TP, FP, FN and TN as proportions of a population with the `prevalence` in `inputs`."""
    rates = compute_known_rates(inputs, counts)
    if len(rates) < 2:
        raise MissingInputError(
            "tpr and fpr" if counts is None else "all four counts, with both classes, to change prevalence"
        )
    return metrics.shares(
        tpr=rates["TPR"], fpr=rates["FPR"], prevalence=inputs.parse_required("prevalence", parse_rate)
    )


def compute_metric_from_rates(name: str, inputs: ExampleInputs, counts: ConfusionCounts | None) -> MetricResult:
    """Compute the metric `name` from rates, using the `prevalence` in `inputs` if the metric depends on it."""
    rates = compute_known_rates(inputs, counts)
    if name in _F_SCORE_FORMULAS and counts is None and "precision" in inputs and "TPR" in rates:
        precision, options = inputs.parse_required("precision", parse_rate), read_metric_options(name, inputs)
        value = metrics.f_beta_from_rates(precision=precision, recall=rates["TPR"], **options)
        slots = {"P": precision, "R": rates["TPR"], r"\beta": options.get("beta")}
        return create_formula_result(value, format_metric_label(name), _F_SCORE_FORMULAS[name] if value else "0", slots)
    if name in _RATE_FORMULAS:
        if missing_keys := [
            slot.lower() for slot in ("TPR", "FPR") if slot in _RATE_FORMULAS[name] and slot not in rates
        ]:
            raise MissingInputError(" and ".join(missing_keys))
        # The metric does not use a rate that is still unknown here, so the default of 0 has no effect.
        balanced_proportions = metrics.shares(
            tpr=rates.get("TPR", 0), fpr=rates.get("FPR", 0), prevalence=Fraction(1, 2)
        )
        return create_formula_result(
            compute_metric_from_counts(name, balanced_proportions, inputs).value,
            format_metric_label(name),
            _RATE_FORMULAS[name],
            rates,
        )
    proportions = compute_population_proportions(inputs, counts)
    prevalence = inputs.parse_required("prevalence", parse_rate)
    if name == "precision":
        precision_value = metrics.precision_from_rates(tpr=rates["TPR"], fpr=rates["FPR"], prevalence=prevalence)
        return create_formula_result(
            precision_value, format_metric_label(name), _BAYES_FORMULA, {**rates, r"\pi": prevalence}
        )
    note = f"TP, FP, FN and TN are shares of a population with prevalence {format_plain_value(prevalence)}."
    return compute_metric_from_counts(name, proportions, inputs, note)
