"""Compare ranking metrics with trec_eval, including graded, unjudged and unretrieved items, and no relevant item."""

from random import Random

import pytest
import pytrec_eval

from encyclopedia import metrics


@pytest.mark.parametrize("seed", range(100))
def test_random_query_matches_trec_eval(seed):
    random = Random(seed)
    max_grade = random.choice([0, 1, 1, 3, 3])
    judgments = {f"d{index}": random.randint(0, max_grade) for index in random.sample(range(20), random.randint(1, 15))}
    run_scores = {f"d{index}": float(random.randint(0, 5)) for index in random.sample(range(20), random.randint(1, 15))}
    k = random.randint(1, 18)
    # trec_eval breaks ties by id, in descending order.
    ranking = [
        judgments.get(item, 0) for item in sorted(run_scores, key=lambda item: (run_scores[item], item), reverse=True)
    ]
    grades = list(judgments.values())
    relevant_count = sum(map(bool, grades))
    actual = {
        f"P_{k}": metrics.precision_at_k(ranking, k),
        f"recall_{k}": metrics.recall_at_k(ranking, k, relevant_count),
        "map": metrics.ranked_average_precision(ranking, relevant=relevant_count),
        f"map_cut_{k}": metrics.ranked_average_precision(ranking, k, relevant_count),
        "Rprec": metrics.r_precision(ranking, relevant_count),
        "recip_rank": metrics.reciprocal_rank(ranking),
        "ndcg": metrics.ndcg(ranking, judged=grades),
        f"ndcg_cut_{k}": metrics.ndcg(ranking, k, grades),
    }
    expected = pytrec_eval.RelevanceEvaluator({"q": judgments}, set(actual)).evaluate({"q": run_scores})["q"]
    assert {name: float(value or 0) for name, value in actual.items()} == pytest.approx(expected)
    assert (None in actual.values()) == (relevant_count == 0)
