"""The TeX formula displayed for each metric of confusion counts. The values come from the metrics library."""

from collections.abc import Mapping
from fractions import Fraction

from encyclopedia import metrics
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs, MissingInputError, parse_number
from encyclopedia.check.metric_catalog.result import MetricResult, create_formula_result, format_tex_name
from encyclopedia.diagnostics.formats import join_with_conjunction

ConfusionCounts = Mapping[str, int | Fraction]

_TOTAL = "<TP> + <FP> + <FN> + <TN>"
_RECALL, _FNR = r"\frac{<TP>}{<TP> + <FN>}", r"\frac{<FN>}{<TP> + <FN>}"
_SPECIFICITY, _FPR = r"\frac{<TN>}{<TN> + <FP>}", r"\frac{<FP>}{<FP> + <TN>}"
_DETERMINANT = r"<TP> \cdot <TN> - <FP> \cdot <FN>"
FORMULAS = {
    "precision": ("Precision", r"\frac{<TP>}{<TP> + <FP>}"),
    "recall": ("Recall", _RECALL),
    "specificity": ("Specificity", _SPECIFICITY),
    "fpr": ("FPR", _FPR),
    "fnr": ("FNR", _FNR),
    "npv": ("NPV", r"\frac{<TN>}{<TN> + <FN>}"),
    "fdr": ("FDR", r"\frac{<FP>}{<TP> + <FP>}"),
    "accuracy": ("Accuracy", rf"\frac{{<TP> + <TN>}}{{{_TOTAL}}}"),
    "balanced_accuracy": ("Balanced accuracy", rf"\frac{{1}}{{2}}\left({_RECALL} + {_SPECIFICITY}\right)"),
    "prevalence": ("Prevalence", rf"\frac{{<TP> + <FN>}}{{{_TOTAL}}}"),
    "f1": ("F_1", r"\frac{2 \cdot <TP>}{2 \cdot <TP> + <FP> + <FN>}"),
    "f_beta": (
        r"F_\beta",
        r"\frac{(1 + {<\beta>}^2) \cdot <TP>}{(1 + {<\beta>}^2) \cdot <TP> + {<\beta>}^2 \cdot <FN> + <FP>}",
    ),
    "jaccard": ("Jaccard", r"\frac{<TP>}{<TP> + <FP> + <FN>}"),
    "mcc": ("MCC", rf"\frac{{{_DETERMINANT}}}{{\sqrt{{(<TP> + <FP>)(<TP> + <FN>)(<TN> + <FP>)(<TN> + <FN>)}}}}"),
    "kappa": (r"\kappa", rf"\frac{{2({_DETERMINANT})}}{{(<TP> + <FP>)(<FP> + <TN>) + (<TP> + <FN>)(<FN> + <TN>)}}"),
    "youden_j": ("J", f"{_RECALL} - {_FPR}"),
    "positive_likelihood_ratio": (r"\mathrm{LR}^{+}", rf"{_RECALL} \div {_FPR}"),
    "negative_likelihood_ratio": (r"\mathrm{LR}^{-}", rf"{_FNR} \div {_SPECIFICITY}"),
    "diagnostic_odds_ratio": ("DOR", r"\frac{<TP> \cdot <TN>}{<FP> \cdot <FN>}"),
}


def format_metric_label(name: str) -> str:
    """Return the TeX label of the metric `name`, which is a key of `FORMULAS`."""
    return format_tex_name(FORMULAS[name][0])


def read_metric_options(name: str, inputs: ExampleInputs) -> dict[str, Fraction]:
    """Return the keyword arguments that the metric `name` takes in addition to counts."""
    return {"beta": inputs.parse_required("beta", parse_number)} if name == "f_beta" else {}


def compute_metric_from_counts(name: str, counts: ConfusionCounts, inputs: ExampleInputs, *notes: str) -> MetricResult:
    """Compute the metric `name` from `counts`, which may omit the counts that it does not use."""
    metric_function = metrics.MEASURES[name]
    arguments = {**counts, **read_metric_options(name, inputs)}
    if missing_keys := [key for key in metrics.needs(metric_function) if key not in arguments]:
        raise MissingInputError(join_with_conjunction(missing_keys))
    value = metric_function(**{key: arguments[key] for key in metrics.needs(metric_function)})
    slots = {r"\beta" if key == "beta" else key.upper(): argument for key, argument in arguments.items()}
    return create_formula_result(value, format_metric_label(name), FORMULAS[name][1], slots, *notes)
