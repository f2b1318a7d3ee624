"""Multiclass and multilabel metrics: confusion matrices, one-vs-rest counts and averages."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from fractions import Fraction
from itertools import chain
from typing import Literal, NamedTuple

from encyclopedia.metrics.counts import Counts, Measure, recall
from encyclopedia.metrics.values import Number, Real, divide_by_square_root, divide_or_none, require_same_length

AveragingMethod = Literal["micro", "macro", "weighted"]


class Matrix(NamedTuple):
    """A confusion matrix, with a row for each true class and a column for each predicted class."""

    classes: tuple[Hashable, ...]
    cells: tuple[tuple[int, ...], ...]

    def per_class(self) -> dict[Hashable, Counts]:
        """Return the one-vs-rest counts of each class."""
        true_totals, predicted_totals = self._sum_margins()
        row_count = sum(true_totals)
        return {
            name: _derive_counts(self.cells[i][i], true_totals[i], predicted_totals[i], row_count)
            for i, name in enumerate(self.classes)
        }

    def accuracy(self) -> Fraction | None:
        """Return the fraction of predictions on the diagonal."""
        correct_count, row_count, _ = self.agreement()
        return divide_or_none(correct_count, row_count)

    def balanced_accuracy(self) -> Number | None:
        """Return the mean recall of the classes that occur among the labels."""
        return average(recall, [counts for counts in self.per_class().values() if counts.tp + counts.fn], "macro")

    def kappa(self) -> Fraction | None:
        """Return Cohen's kappa: agreement corrected for chance."""
        correct_count, row_count, chance_agreement = self.agreement()
        return divide_or_none(correct_count * row_count - chance_agreement, row_count * row_count - chance_agreement)

    def mcc(self) -> Number | None:
        """Return the multiclass Matthews correlation coefficient."""
        correct_count, row_count, chance_agreement = self.agreement()
        true_variance, predicted_variance = (
            row_count * row_count - sum(n * n for n in margin) for margin in self._sum_margins()
        )
        return divide_by_square_root(correct_count * row_count - chance_agreement, true_variance * predicted_variance)

    def agreement(self) -> tuple[int, int, int]:
        """Return the diagonal sum, the grand total, and the sum over classes of row total times column total."""
        true_totals, predicted_totals = self._sum_margins()
        correct_count = sum(row[i] for i, row in enumerate(self.cells))
        return correct_count, sum(true_totals), sum(a * b for a, b in zip(true_totals, predicted_totals, strict=True))

    def _sum_margins(self) -> tuple[list[int], list[int]]:
        return [sum(row) for row in self.cells], [sum(column) for column in zip(*self.cells, strict=True)]


def confusion_matrix(
    labels: Sequence[Hashable], predictions: Sequence[Hashable], classes: Sequence[Hashable] | None = None
) -> Matrix:
    """Return the confusion matrix. `classes` sets the order, and may include classes that never occur."""
    require_same_length(labels, predictions, "predictions")
    class_names = _order_classes(chain(labels, predictions), classes)
    pairs = Counter(zip(labels, predictions, strict=True))
    return Matrix(
        class_names, tuple(tuple(pairs[label, prediction] for prediction in class_names) for label in class_names)
    )


def per_label(
    labels: Sequence[Collection[Hashable]],
    predictions: Sequence[Collection[Hashable]],
    classes: Sequence[Hashable] | None = None,
) -> dict[Hashable, Counts]:
    """Return the counts of each label in multilabel data, where each row is a collection of labels."""
    require_same_length(labels, predictions, "predictions")
    true_totals = Counter(name for row in labels for name in set(row))
    predicted_totals = Counter(name for row in predictions for name in set(row))
    true_positives = Counter(name for a, b in zip(labels, predictions, strict=True) for name in set(a) & set(b))
    class_names = _order_classes(chain(true_totals, predicted_totals), classes)
    return {
        name: _derive_counts(true_positives[name], true_totals[name], predicted_totals[name], len(labels))
        for name in class_names
    }


def pool(counts: Collection[Counts]) -> Counts:
    """Return the element-wise sum of `counts`."""
    return Counts(*(sum(class_counts[i] for class_counts in counts) for i in range(4)))


def average(measure: Measure, counts: Collection[Counts], how: AveragingMethod, **options: Real) -> Number | None:
    """Average `measure` over classes by the method `how`. A class for which it is undefined counts as zero."""
    if how == "micro":
        return pool(counts).measure(measure, **options)
    if how not in ("macro", "weighted"):
        raise ValueError('the average must be "micro", "macro" or "weighted"')
    weights = [1 if how == "macro" else class_counts.tp + class_counts.fn for class_counts in counts]
    terms = (
        weight * (class_counts.measure(measure, **options) or 0)
        for weight, class_counts in zip(weights, counts, strict=True)
    )
    return sum(terms, Fraction(0)) / sum(weights) if any(weights) else None


def _derive_counts(tp: int, true_total: int, predicted_total: int, row_count: int) -> Counts:
    return Counts(tp, predicted_total - tp, true_total - tp, row_count - true_total - predicted_total + tp)


def _order_classes(observed: Iterable[Hashable], declared: Sequence[Hashable] | None) -> tuple[Hashable, ...]:
    """Return `declared`, which must list each `observed` class once, or the sorted classes if it is None."""
    sorted_classes = sorted(
        set(observed), key=lambda name: (0, name) if isinstance(name, int | float) else (1, str(name))
    )
    if declared is None:
        return tuple(sorted_classes)
    declared_set = set(declared)
    if len(declared_set) < len(declared):
        raise ValueError("classes names a class twice")
    for name in sorted_classes:
        if name not in declared_set:
            raise ValueError(f'classes leaves out "{name}"')
    return tuple(declared)
