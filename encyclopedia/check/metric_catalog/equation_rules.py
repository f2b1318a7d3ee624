"""The subject-specific rules for comparing an equation with a metric."""

from collections.abc import Callable, Collection, Sequence

from encyclopedia import metrics
from encyclopedia.check.metric_catalog import catalog, trials
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.expressions.syntax_tree import Definition, walk_tree
from encyclopedia.expressions.tokens import LETTER_COMMANDS

# The metric that hints use as an example.
EXAMPLE_METRIC_NAME = "recall"
_COUNT_NAMES = {"tp", "fp", "fn", "tn"}
# The values that trials choose freely. An entry's definition of one never overrides the trial's value.
FREE_VARIABLE_NAMES = {*_COUNT_NAMES, "beta", "k", "threshold"}
_RANKING_INPUTS = {MetricSpec("ranking"), MetricSpec("precisions"), MetricSpec("relevant")}


def infer_metric(
    name: str, definitions: Sequence[Definition], resolve_name: Callable[[str], MetricSpec | None]
) -> MetricSpec | None:
    """Return the metric that `name` must mean although `symbols` does not list it, or None.

    `name` must be a decision metric's name, and its `definitions` must use only counts. Any other definition may be a
    different convention (DCG), a special case (TPR = FPR), a percentage or a smoothed form.
    """
    metric = catalog.parse_metric_name(name)
    if not metric or metric.options or metric.metric_name not in metrics.MEASURES or name in LETTER_COMMANDS:
        return None
    for definition in definitions:
        input_names = {spec.metric_name if spec else "" for spec in map(resolve_name, definition.input_names)}
        if input_names == {metric.metric_name}:
            continue
        if definition.body is None or len(input_names & _COUNT_NAMES) < 2 or input_names - {*_COUNT_NAMES, "beta"}:
            return None
        if any(node.op == "number" and node.text not in ("1", "2") for node in walk_tree(definition.body)):
            return None
    return metric


def select_input_generators(
    metric: MetricSpec, referenced_metrics: Collection[MetricSpec | None]
) -> tuple[trials.InputGenerator, ...]:
    """Return the generators to try, in order, for an equation of `metric` that reads `referenced_metrics`."""
    generate_ranking = trials.generate_graded_ranking if "dcg" in metric.metric_name else trials.generate_ranking
    # Scores also define a ranking, but with ties, on which a formula over ranks need not hold.
    if _RANKING_INPUTS.isdisjoint(referenced_metrics):
        return trials.generate_counts, trials.generate_scored_rows, generate_ranking, trials.generate_boxes
    return trials.generate_counts, generate_ranking, trials.generate_scored_rows, trials.generate_boxes
