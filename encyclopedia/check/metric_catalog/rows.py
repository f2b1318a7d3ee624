"""Read labels, predictions and scores from an example's inputs."""

from collections.abc import Hashable, Sequence
from fractions import Fraction

from encyclopedia import metrics
from encyclopedia.check.metric_catalog.example_inputs import (
    ExampleInputs,
    InvalidExampleError,
    create_list_parser,
    format_toml_value,
    parse_class_label,
    parse_count,
    parse_number,
)

MAX_CLASSES = 100


def is_binary(inputs: ExampleInputs) -> bool:
    """Return whether the labels and predictions are single-label and have one positive class."""
    if is_multi_label(inputs):
        return False
    classes = {
        label
        for key in ("labels", "predictions")
        for label in inputs.parse_required(key, create_list_parser(parse_class_label))
    }
    return "positive" in inputs or _are_binary_codes(classes)


def is_multi_label(inputs: ExampleInputs) -> bool:
    """Return whether any item of `labels` is a list."""
    return any(inputs.parse_required("labels", create_list_parser(lambda row: isinstance(row, list | tuple))))


def read_binary_labels(inputs: ExampleInputs, key: str) -> list[int]:
    """Return the list at `key` ("labels" or "predictions") with 1 for the positive class and 0 for any other."""
    values = inputs.parse_required(key, create_list_parser(parse_class_label))
    if "positive" not in inputs:
        if not _are_binary_codes(set(values)):
            raise InvalidExampleError(
                f"{key} are not all 0 or 1, or all -1 or 1", key, "name the positive class with `positive`"
            )
        return [int(value == 1) for value in values]
    positive = inputs.parse_required("positive", parse_class_label)
    other_values = (
        inputs.parse_optional("predictions" if key == "labels" else "labels", create_list_parser(parse_class_label))
        or []
    )
    if positive not in values + other_values:
        raise InvalidExampleError(f"the positive class, {format_toml_value(positive)}, is in no row", "positive")
    return [int(value == positive) for value in values]


def read_labels_and_scores(inputs: ExampleInputs) -> tuple[list[int], list[Fraction]]:
    """Return the binary labels and their scores."""
    inputs.require_keys("labels", "scores")
    labels = read_binary_labels(inputs, "labels")
    scores = inputs.parse_required("scores", create_list_parser(parse_number))
    metrics.scores.validate_labels_and_scores(labels, scores)
    return labels, scores


def read_binary_predictions(inputs: ExampleInputs) -> list[int]:
    """Return the binary `predictions`, or else `scores` binarized at `threshold`."""
    if "predictions" in inputs:
        return read_binary_labels(inputs, "predictions")
    scores, threshold = read_labels_and_scores(inputs)[1], inputs.parse_required("threshold", parse_number)
    return [int(score >= threshold) for score in scores]


def read_confusion_matrix(inputs: ExampleInputs) -> metrics.Matrix:
    """Return `matrix`, or else the confusion matrix of the labels and predictions."""
    classes = inputs.parse_optional("classes", create_list_parser(parse_class_label, MAX_CLASSES))
    if "matrix" in inputs:
        cells = inputs.parse_required(
            "matrix", create_list_parser(create_list_parser(parse_count, MAX_CLASSES), MAX_CLASSES)
        )
        class_names = tuple(range(len(cells)) if classes is None else classes)
        if not cells or any(len(row) != len(cells) for row in cells):
            raise InvalidExampleError(
                "the matrix must be square: a row per true class and a column per decision", "matrix"
            )
        if not len(set(class_names)) == len(class_names) == len(cells):
            raise InvalidExampleError(f"classes must name each of the {len(cells)} rows of the matrix once", "classes")
        return metrics.Matrix(class_names, tuple(map(tuple, cells)))
    labels = inputs.parse_required("labels", create_list_parser(parse_class_label))
    predictions = (
        inputs.parse_required("predictions", create_list_parser(parse_class_label))
        if "predictions" in inputs
        else [*read_binary_predictions(inputs)]
    )
    labels = labels if "predictions" in inputs else [*read_binary_labels(inputs, "labels")]
    _check_class_count({*labels, *predictions})
    return metrics.confusion_matrix(labels, predictions, classes)


def read_label_sets(
    inputs: ExampleInputs,
) -> tuple[list[set[Hashable]], list[set[Hashable]], Sequence[Hashable] | None]:
    """Return the true label sets, predicted label sets and classes, from lists of names or rows of 0 and 1."""
    label_rows, prediction_rows = (
        inputs.parse_required(key, create_list_parser(create_list_parser(parse_class_label, MAX_CLASSES)))
        for key in ("labels", "predictions")
    )
    metrics.values.require_same_length(label_rows, prediction_rows, "predictions")
    classes = inputs.parse_optional("classes", create_list_parser(parse_class_label, MAX_CLASSES))
    distinct_values = {value for row in label_rows + prediction_rows for value in row}
    _check_class_count({*distinct_values})
    if all(isinstance(value, str) for value in distinct_values):
        return [set(row) for row in label_rows], [set(row) for row in prediction_rows], classes
    class_names = classes or list(range(len(label_rows[0])))
    if not distinct_values <= {0, 1} or any(len(row) != len(class_names) for row in label_rows + prediction_rows):
        raise InvalidExampleError("each row must be a list of names, or a 0 or 1 for every class", "labels")
    label_sets: list[set[Hashable]] = [
        {name for name, is_present in zip(class_names, row, strict=True) if is_present}
        for row in label_rows + prediction_rows
    ]
    return label_sets[: len(label_rows)], label_sets[len(label_rows) :], class_names


def _are_binary_codes(classes: set[int | str]) -> bool:
    return classes <= {0, 1} or classes <= {-1, 1}


def _check_class_count(classes: set[Hashable]) -> None:
    if len(classes) > MAX_CLASSES:
        raise InvalidExampleError(f"there are more than {MAX_CLASSES} classes", "labels")
