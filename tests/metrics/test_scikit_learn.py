"""Compare classification metrics with scikit-learn on seeded inputs with ties and empty classes."""

import math
import sys
from fractions import Fraction
from random import Random

import pytest
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from encyclopedia import metrics

pytestmark = pytest.mark.filterwarnings("ignore")
NAN = float("nan")
SEEDS = range(30)


def is_close(actual, expected):
    """Return whether the values are equal within rounding. None in `actual` corresponds to NaN in `expected`."""
    return math.isnan(expected) if actual is None else math.isclose(actual, expected, abs_tol=1e-12)


def generate_binary_labels(random, size):
    positive_probability = random.choice([0, 0.2, 0.5, 0.5, 0.8, 1])
    return [int(random.random() < positive_probability) for _ in range(size)]


def generate_labels_and_scores(seed):
    random = Random(seed)
    size, step_count = random.randint(1, 40), random.choice([1, 4, 8, 1024])
    return generate_binary_labels(random, size), [random.randint(0, step_count) / step_count for _ in range(size)]


def test_seeds_cover_ties_and_empty_classes():
    cases = [generate_labels_and_scores(seed) for seed in SEEDS]
    assert {frozenset(labels) for labels, _ in cases} == {frozenset({0}), frozenset({1}), frozenset({0, 1})}
    assert sum(metrics.ordered_pairs(*case)[1] > 0 for case in cases) > 5


@pytest.mark.parametrize("seed", SEEDS)
def test_binary_metrics_match_scikit_learn(seed):
    random = Random(seed)
    size = random.randint(1, 30)
    arrays = generate_binary_labels(random, size), generate_binary_labels(random, size)
    counts = metrics.count(*arrays)
    (tn, fp), (fn, tp) = reference.confusion_matrix(*arrays, labels=[0, 1])
    assert counts == (tp, fp, fn, tn)
    (npv, precision), (specificity, recall), (_, f1), _ = reference.precision_recall_fscore_support(
        *arrays, labels=[0, 1], zero_division=NAN
    )
    positive_ratio, negative_ratio = reference.class_likelihood_ratios(*arrays, labels=[0, 1])
    expected = {
        "precision": precision,
        "recall": recall,
        "specificity": specificity,
        "npv": npv,
        "f1": f1,
        "fpr": 1 - specificity,
        "fnr": 1 - recall,
        "fdr": 1 - precision,
        "youden_j": recall + specificity - 1,
        "positive_likelihood_ratio": positive_ratio,
        "negative_likelihood_ratio": negative_ratio,
        "accuracy": reference.accuracy_score(*arrays),
        "kappa": reference.cohen_kappa_score(*arrays, labels=[0, 1]),
        "balanced_accuracy": reference.balanced_accuracy_score(*arrays) if tp + fn and fp + tn else NAN,
    }
    for name, value in expected.items():
        assert is_close(counts.measure(metrics.MEASURES[name]), value), name
    assert is_close(
        counts.measure(metrics.f_beta, beta=0.5), reference.fbeta_score(*arrays, beta=0.5, zero_division=NAN)
    )
    # scikit-learn gives 0 where these two are undefined.
    assert is_close(counts.measure(metrics.mcc) or 0, reference.matthews_corrcoef(*arrays))
    assert is_close(counts.measure(metrics.jaccard) or 0, reference.jaccard_score(*arrays))


def assert_averages_match(counts, arrays, **options):
    for averaging_method in ("micro", "macro", "weighted"):
        expected = reference.precision_recall_fscore_support(*arrays, beta=2, average=averaging_method, **options)
        actual = [
            metrics.average(metric_function, counts, averaging_method)
            for metric_function in (metrics.precision, metrics.recall)
        ]
        actual.append(metrics.average(metrics.f_beta, counts, averaging_method, beta=2))
        assert [float(value or 0) for value in actual] == pytest.approx(expected[:3]), averaging_method


@pytest.mark.parametrize("seed", range(15))
def test_multiclass_metrics_match_scikit_learn(seed):
    random = Random(seed)
    size = random.randint(3, 25)
    arrays = [random.choices("abcd", [random.random() ** 3 for _ in range(4)], k=size) for _ in range(2)]
    matrix = metrics.confusion_matrix(*arrays)
    assert list(map(list, matrix.cells)) == reference.confusion_matrix(*arrays).tolist()
    assert is_close(matrix.accuracy(), reference.accuracy_score(*arrays))
    assert is_close(matrix.balanced_accuracy(), reference.balanced_accuracy_score(*arrays))
    assert is_close(matrix.kappa(), reference.cohen_kappa_score(*arrays))
    assert is_close(matrix.mcc() or 0, reference.matthews_corrcoef(*arrays))
    assert_averages_match(matrix.per_class().values(), arrays)
    assert_averages_match(metrics.confusion_matrix(*arrays, "abcde").per_class().values(), arrays, labels=list("abcde"))


@pytest.mark.parametrize("seed", range(15))
def test_multi_label_metrics_match_scikit_learn(seed):
    random = Random(seed)
    arrays = [[generate_binary_labels(random, 4) for _ in range(2 + seed)] for _ in range(2)]
    label_sets = [[{label for label, is_present in enumerate(row) if is_present} for row in array] for array in arrays]
    counts = metrics.per_label(*label_sets, classes=range(4)).values()
    assert [
        [[label_counts.tn, label_counts.fp], [label_counts.fn, label_counts.tp]] for label_counts in counts
    ] == reference.multilabel_confusion_matrix(*arrays).tolist()
    assert_averages_match(counts, arrays)


@pytest.mark.parametrize("seed", SEEDS)
def test_score_metrics_match_scikit_learn(seed):
    arrays = generate_labels_and_scores(seed)
    assert is_close(metrics.roc_auc(*arrays), reference.roc_auc_score(*arrays))
    assert is_close(metrics.average_precision(*arrays) or 0, reference.average_precision_score(*arrays))
    assert (metrics.average_precision(*arrays) is None) == (1 not in arrays[0])
    assert is_close(metrics.brier_score(*arrays), reference.brier_score_loss(*arrays, pos_label=1))
    assert is_close(metrics.log_loss(*arrays), reference.log_loss(*arrays, labels=[0, 1]))
    observed, predicted = calibration_curve(*arrays, n_bins=4, pos_label=1)
    bins = metrics.calibration_bins(*arrays, 4)
    assert [float(calibration_bin.observed) for calibration_bin in bins] == pytest.approx(observed)
    assert [float(calibration_bin.predicted) for calibration_bin in bins] == pytest.approx(predicted)


@pytest.mark.parametrize("seed", SEEDS)
def test_curves_match_scikit_learn(seed):
    arrays = generate_labels_and_scores(seed)
    # scikit-learn adds an end point that belongs to no score.
    roc = tuple(array[1:].tolist() for array in reference.roc_curve(*arrays, drop_intermediate=False))
    assert metrics.roc_curve(*arrays) == (roc if len(set(arrays[0])) == 2 else None)
    precision, recall, thresholds = (array.tolist() for array in reference.precision_recall_curve(*arrays))
    expected = precision[-2::-1], recall[-2::-1], thresholds[::-1]
    assert metrics.precision_recall_curve(*arrays) == (expected if 1 in arrays[0] else None)
    best_f1 = max(2 * p * r / (p + r or 1) for p, r in zip(precision, recall, strict=True))
    threshold, value = metrics.best_threshold(*arrays)
    assert is_close(value, best_f1) and metrics.counts_at(*arrays, threshold).measure(metrics.f1) == value


@pytest.mark.parametrize("score_type", [float, Fraction])
def test_curve_is_the_same_with_and_without_numpy(monkeypatch, score_type):
    random, row_count = Random(0), metrics.scores.MIN_ROWS_FOR_NUMPY
    labels = random.choices([0, 1], k=row_count)
    scores = random.choices([score_type(Fraction(numerator, 7)) for numerator in range(-3, 8)], k=row_count)
    numpy_curve = metrics.curve(labels, scores)
    monkeypatch.setitem(sys.modules, "numpy", None)  # Makes NumPy look uninstalled.
    assert metrics.curve(labels, scores) == numpy_curve


def test_large_numpy_arrays_match_scikit_learn():
    import numpy

    random = numpy.random.default_rng(1)
    labels, scores = random.integers(0, 2, 20_000), random.random(20_000).round(4)
    assert is_close(metrics.average_precision(labels, scores), reference.average_precision_score(labels, scores))
    assert is_close(metrics.roc_auc(labels, scores), reference.roc_auc_score(labels, scores))
    assert is_close(metrics.brier_score(labels[:99], scores[:99]), reference.brier_score_loss(labels[:99], scores[:99]))
    assert metrics.count(labels, labels).measure(metrics.mcc) == 1
