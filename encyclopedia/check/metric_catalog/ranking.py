"""Metrics of a ranking, given as relevance grades, as ids with the relevant ids, or as labels and scores."""

from fractions import Fraction
from functools import partial

from encyclopedia import metrics
from encyclopedia.check.metric_catalog.example_inputs import (
    ExampleInputs,
    InvalidExampleError,
    MissingInputError,
    create_list_parser,
    parse_class_label,
    parse_count,
    parse_rate,
)
from encyclopedia.check.metric_catalog.result import (
    MetricFunction,
    MetricResult,
    create_count_result,
    create_formula_result,
)
from encyclopedia.check.metric_catalog.rows import read_labels_and_scores
from encyclopedia.check.numbers.formatting import format_tex_fraction, format_tex_series


def has_ranking(inputs: ExampleInputs) -> bool:
    """Return whether `inputs` define an order of items."""
    return "ranking" in inputs or ("labels" in inputs and "scores" in inputs)


def read_relevance_grades(inputs: ExampleInputs) -> tuple[list[int], list[int] | None, int | None]:
    """Return the grades in rank order, the grades of all judged items, and the count of relevant items.

    Each of the last two is None unless `relevant` determines it.
    """
    if not has_ranking(inputs):
        raise MissingInputError("ranking")
    if "ranking" not in inputs:
        labels, scores = read_labels_and_scores(inputs)
        # Putting a tie's negatives first makes the result independent of the order of the rows.
        ranked_rows = sorted(zip(scores, labels, strict=True), key=lambda row: (row[0], -row[1]), reverse=True)
        return [grade for _, grade in ranked_rows], None, None
    judgments = inputs.parse_optional("relevant", _parse_judgments)
    if isinstance(judgments, dict):
        item_ids = [str(item_id) for item_id in inputs.parse_required("ranking", create_list_parser(parse_class_label))]
        if len(set(item_ids)) < len(item_ids):
            raise InvalidExampleError("the ranking lists an item twice", "ranking")
        return (
            [judgments.get(item_id, 0) for item_id in item_ids],
            list(judgments.values()),
            sum(map(bool, judgments.values())),
        )
    return inputs.parse_required("ranking", create_list_parser(_parse_grade)), None, judgments


def get_collection_size(inputs: ExampleInputs) -> int:
    """Return the number of items in the collection: `n`, or else the length of the ranking."""
    return inputs.parse_required("n", parse_count) if "n" in inputs else len(read_relevance_grades(inputs)[0])


def count_top_k_decisions(inputs: ExampleInputs) -> dict[str, int]:
    """Return the TP, FP and FN counts when the first `k` items are predicted positive."""
    ranking, _, relevant_count = read_relevance_grades(inputs)
    k = inputs.parse_required("k", parse_count)
    hit_count = len(metrics.relevant_ranks(ranking, k))
    return {"tp": hit_count, "fp": k - hit_count, "fn": metrics.count_relevant(ranking, relevant_count) - hit_count}


def _parse_judgments(value: object) -> int | dict[str, int]:
    """Parse `relevant`, which is a count, a list of ids, or a table of grades by id."""
    if isinstance(value, dict):
        return dict(zip(value, create_list_parser(_parse_grade)(list(value.values())), strict=True))
    return (
        dict.fromkeys(map(str, create_list_parser(parse_class_label)(value)), 1)
        if isinstance(value, list)
        else parse_count(value)
    )


def _parse_grade(value: object) -> int:
    return int(value) if isinstance(value, bool) else parse_count(value)


def _create_tie_notes(inputs: ExampleInputs) -> tuple[str, ...]:
    if "ranking" in inputs:
        return ()
    _, tied_pair_count, _ = metrics.ordered_pairs(*read_labels_and_scores(inputs))
    return ("Among tied scores, negatives are ranked first.",) if tied_pair_count else ()


def _format_cutoff_label(name: str, k: int | None) -> str:
    return rf"\text{{{name}@{k}}}" if k else rf"\mathrm{{{name}}}"


def get_cutoff(inputs: ExampleInputs) -> int:
    """Return the cut-off rank, from `k` or else from `fraction`."""
    if "fraction" in inputs and "k" not in inputs:
        return metrics.top_count(get_collection_size(inputs), inputs.parse_required("fraction", parse_rate))
    return inputs.parse_required("k", parse_count)


def _compute_hit_metric(name: str, inputs: ExampleInputs) -> MetricResult:
    ranking, _, relevant_count = read_relevance_grades(inputs)
    total_relevant = metrics.count_relevant(ranking, relevant_count)
    if name == "relevant":
        return create_count_result(total_relevant, name)
    k = max(total_relevant, 1) if name == "r_precision" else get_cutoff(inputs)
    hit_count = len(metrics.relevant_ranks(ranking, k))
    slots, notes = {"hits": hit_count, "k": k, "relevant": total_relevant}, _create_tie_notes(inputs)
    if name == "hits":
        return MetricResult(Fraction(hit_count), _format_cutoff_label("Hits", k), notes=notes)
    if name == "precision_at_k":
        if k > len(ranking):
            notes += ("Precision at k divides by k, though the ranking is shorter.",)
        return create_formula_result(
            metrics.precision_at_k(ranking, k),
            _format_cutoff_label("P", k),
            format_tex_fraction("<hits>", "<k>"),
            slots,
            *notes,
        )
    if name == "enrichment_factor":
        slots["n"] = get_collection_size(inputs)
        value = metrics.enrichment_factor(ranking, k, relevant_count, slots["n"])
        return create_formula_result(
            value, _format_cutoff_label("EF", k), format_tex_fraction("<hits> / <k>", "<relevant> / <n>"), slots, *notes
        )
    is_r_precision = name == "r_precision"
    value = (
        metrics.r_precision(ranking, relevant_count)
        if is_r_precision
        else metrics.recall_at_k(ranking, k, relevant_count)
    )
    label = r"\text{R-precision}" if is_r_precision else _format_cutoff_label("R", k)
    return create_formula_result(value, label, format_tex_fraction("<hits>", "<relevant>"), slots, *notes)


def compute_ranked_average_precision(inputs: ExampleInputs, use_cutoff: bool = False) -> MetricResult:
    """Compute the average precision over all ranks, or up to the cut-off if `use_cutoff` is true."""
    ranking, _, relevant_count = read_relevance_grades(inputs)
    k = get_cutoff(inputs) if use_cutoff else None

    def format_steps() -> tuple[str, ...]:
        terms = [
            format_tex_fraction(hit_count, rank) for hit_count, rank in enumerate(metrics.relevant_ranks(ranking, k), 1)
        ]
        formula = format_tex_fraction(r"\sum_{i\text{ relevant}} \text{P@}i", r"\mathrm{relevant}")
        return formula, format_tex_fraction(format_tex_series(terms), metrics.count_relevant(ranking, relevant_count))

    notes = (
        *_create_tie_notes(inputs),
        "Average precision divides by all relevant items, whether or not they were retrieved.",
    )
    return MetricResult(
        metrics.ranked_average_precision(ranking, k, relevant_count), _format_cutoff_label("AP", k), format_steps, notes
    )


def _compute_reciprocal_rank(inputs: ExampleInputs, use_cutoff: bool = False) -> MetricResult:
    ranking, k = read_relevance_grades(inputs)[0], get_cutoff(inputs) if use_cutoff else None
    ranks, value = metrics.relevant_ranks(ranking, k), metrics.reciprocal_rank(ranking, k)
    if not ranks:
        return MetricResult(
            value, _format_cutoff_label("RR", k), notes=("With no relevant item retrieved, the reciprocal rank is 0.",)
        )
    return create_formula_result(
        value,
        _format_cutoff_label("RR", k),
        format_tex_fraction(1, "<first rank>"),
        {"first rank": ranks[0]},
        *_create_tie_notes(inputs),
    )


def _compute_first_rank(inputs: ExampleInputs) -> MetricResult:
    ranks = metrics.relevant_ranks(read_relevance_grades(inputs)[0])
    return MetricResult(Fraction(ranks[0]) if ranks else None, r"\text{first rank}", notes=_create_tie_notes(inputs))


def _compute_gain_metric(name: str, inputs: ExampleInputs, use_cutoff: bool = False) -> MetricResult:
    """Compute DCG, IDCG or nDCG, as `name` selects."""
    ranking, judged_grades, relevant_count = read_relevance_grades(inputs)
    k = get_cutoff(inputs) if use_cutoff or "k" in inputs else None
    if judged_grades is None and (
        unretrieved_count := metrics.count_relevant(ranking, relevant_count) - metrics.count_relevant(ranking)
    ):
        if name != "DCG" and (max(ranking, default=0) > 1 or unretrieved_count > 100_000):
            raise InvalidExampleError(
                "the ideal ranking needs every grade", "relevant", "write relevant = { id = grade, … }"
            )
        judged_grades = ranking if name == "DCG" else ranking + [1] * unretrieved_count
    ideal_ranking = metrics.ideal_ranking(ranking, judged_grades)

    def format_terms(grades: list[int]) -> str:
        return format_tex_series(
            [format_tex_fraction(grades[rank - 1], rf"\log_2 {rank + 1}") for rank in metrics.relevant_ranks(grades, k)]
        )

    notes = (*_create_tie_notes(inputs), "An item's gain is its grade, discounted by log₂(rank + 1).")
    if name == "nDCG":
        steps = (
            format_tex_fraction(r"\mathrm{DCG}", r"\mathrm{IDCG}"),
            format_tex_fraction(format_terms(ranking), format_terms(ideal_ranking)),
        )
        return MetricResult(
            metrics.ndcg(ranking, k, judged_grades), _format_cutoff_label(name, k), lambda: steps, notes
        )
    grades = ranking if name == "DCG" else ideal_ranking
    formula = r"\sum_i \frac{\mathrm{rel}_i}{\log_2(i + 1)}"
    return MetricResult(
        metrics.dcg(grades, k), _format_cutoff_label(name, k), lambda: (formula, format_terms(grades)), notes
    )


RANKING_METRICS: dict[str, MetricFunction] = {
    **{
        name: partial(_compute_hit_metric, name)
        for name in ("precision_at_k", "recall_at_k", "r_precision", "enrichment_factor", "hits", "relevant")
    },
    "average_precision_at_k": partial(compute_ranked_average_precision, use_cutoff=True),
    "reciprocal_rank": _compute_reciprocal_rank,
    "reciprocal_rank_at_k": partial(_compute_reciprocal_rank, use_cutoff=True),
    "first_rank": _compute_first_rank,
    **{name.lower(): partial(_compute_gain_metric, name) for name in ("DCG", "IDCG", "nDCG")},
    **{
        f"{name.lower()}_at_k": partial(_compute_gain_metric, name, use_cutoff=True) for name in ("DCG", "IDCG", "nDCG")
    },
}
