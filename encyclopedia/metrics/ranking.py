"""Retrieval and screening metrics.

`ranking` lists each item's relevance grade, top rank first; grade 0 means not relevant. `relevant` is the number of
relevant items in the collection, for a ranking that does not contain them all.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from encyclopedia.metrics.values import Number, Real, convert_to_probability, divide_or_none, sum_ratios


def relevant_ranks(ranking: Sequence[int], k: int | None = None) -> list[int]:
    """Return the 1-based ranks of the relevant items among the first `k`."""
    if k is not None and k < 1:
        raise ValueError("k must be at least 1")
    return [rank for rank, grade in enumerate(ranking[:k], 1) if grade > 0]


def count_relevant(ranking: Sequence[int], relevant: int | None = None) -> int:
    """Return the number of relevant items in the collection: `relevant` if given, otherwise those in `ranking`."""
    ranked_count = len(relevant_ranks(ranking))
    if relevant is not None and relevant < ranked_count:
        raise ValueError(f"the ranking contains {ranked_count} relevant items, but relevant is {relevant}")
    return ranked_count if relevant is None else relevant


def precision_at_k(ranking: Sequence[int], k: int) -> Fraction:
    """Return the number of relevant items among the first `k`, divided by `k` even if `ranking` is shorter."""
    return Fraction(len(relevant_ranks(ranking, k)), k)


def recall_at_k(ranking: Sequence[int], k: int, relevant: int | None = None) -> Fraction | None:
    """Return the fraction of all relevant items that are among the first `k`."""
    return divide_or_none(len(relevant_ranks(ranking, k)), count_relevant(ranking, relevant))


def r_precision(ranking: Sequence[int], relevant: int | None = None) -> Fraction | None:
    """Return the precision at the rank that equals the number of relevant items."""
    relevant_count = count_relevant(ranking, relevant)
    return precision_at_k(ranking, relevant_count) if relevant_count else None


def ranked_average_precision(
    ranking: Sequence[int], k: int | None = None, relevant: int | None = None
) -> Number | None:
    """Return the sum of the precisions at the relevant ranks up to `k`, divided by the number of relevant items."""
    ranks, relevant_count = relevant_ranks(ranking, k), count_relevant(ranking, relevant)
    return sum_ratios(range(1, len(ranks) + 1), ranks) / relevant_count if relevant_count else None


def reciprocal_rank(ranking: Sequence[int], k: int | None = None) -> Fraction:
    """Return the reciprocal of the first relevant item's rank, or 0 if none of the first `k` is relevant."""
    ranks = relevant_ranks(ranking, k)
    return Fraction(1, ranks[0]) if ranks else Fraction(0)


def dcg(ranking: Sequence[int], k: int | None = None) -> float:
    """Return the discounted cumulative gain: the sum of grade / log₂(rank + 1) over the first `k` items."""
    return math.fsum(ranking[rank - 1] / math.log2(rank + 1) for rank in relevant_ranks(ranking, k))


def ideal_ranking(ranking: Sequence[int], judged: Sequence[int] | None = None) -> list[int]:
    """Return `judged`, the grades of the entire collection, in descending order. It defaults to `ranking`."""
    ranked_grades = sorted(ranking, reverse=True)
    if judged is None:
        return ranked_grades
    judged_grades = sorted(judged, reverse=True)
    if any(grade > (judged_grades[i] if i < len(judged_grades) else 0) for i, grade in enumerate(ranked_grades)):
        raise ValueError("the ranking contains grades that the judged items do not")
    return judged_grades


def ndcg(ranking: Sequence[int], k: int | None = None, judged: Sequence[int] | None = None) -> float | None:
    """Return the DCG of `ranking` divided by the DCG of the ideal ranking."""
    ideal_dcg = dcg(ideal_ranking(ranking, judged), k)
    return dcg(ranking, k) / ideal_dcg if ideal_dcg else None


def top_count(size: int, fraction: Real) -> int:
    """Return the number of items in the top `fraction` of a library of `size` items, rounded up."""
    return math.ceil(size * convert_to_probability(fraction, "fraction"))


def enrichment_factor(
    ranking: Sequence[int], k: int, relevant: int | None = None, size: int | None = None
) -> Fraction | None:
    """Return the hit rate among the first `k` divided by that of a library of `size` items (default: `ranking`)."""
    size = len(ranking) if size is None else size
    relevant_count = count_relevant(ranking, relevant)
    if k > size:
        raise ValueError(f"k is {k}, but the library has only {size} items")
    if size < len(ranking) + relevant_count - count_relevant(ranking):
        raise ValueError(
            f"a library of {size} items is too small for the ranking and all {relevant_count} relevant items"
        )
    return divide_or_none(precision_at_k(ranking, k), divide_or_none(relevant_count, size))
