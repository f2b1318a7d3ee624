"""Metrics of two bounding boxes, and of detections against ground-truth boxes."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from encyclopedia import metrics
from encyclopedia.check.metric_catalog.example_inputs import (
    ExampleInputs,
    InvalidExampleError,
    create_choice_parser,
    create_list_parser,
    format_toml_value,
    parse_class_label,
    parse_number,
    parse_rate,
)
from encyclopedia.check.metric_catalog.result import (
    MetricFunction,
    MetricResult,
    create_count_result,
    create_formula_result,
)
from encyclopedia.check.numbers.formatting import (
    format_plain_value,
    format_tex_fraction,
    format_tex_series,
    format_tex_value,
)
from encyclopedia.metrics.detection import COCO_THRESHOLDS, RECALL_LEVELS

MAX_BOXES = 100
_AREA_NAMES = ("intersection", "union", "first_area", "second_area")


def count_detection_matches(inputs: ExampleInputs) -> tuple[dict[str, int], tuple[str, ...]]:
    """Return the TP, FP and FN counts of the detections, and notes on how they were matched."""
    truths, detections, notes = _read_truths_and_detections(inputs)
    iou_threshold, note = _read_iou_threshold_with_note(inputs)
    matches = metrics.match(truths, detections, iou_threshold)
    tp = sum(truth_index is not None for _, truth_index in matches)
    return {"tp": tp, "fp": len(matches) - tp, "fn": len(truths) - tp}, (*notes, note)


def compute_detection_average_precision(inputs: ExampleInputs) -> MetricResult:
    """Compute the interpolated average precision at one IoU threshold."""
    truths, detections, notes = _read_truths_and_detections(inputs)
    iou_threshold, note = _read_iou_threshold_with_note(inputs)

    def format_steps() -> tuple[str, ...]:
        class_precisions = metrics.interpolated_precisions(truths, detections, iou_threshold).values()
        precision_counts = Counter(precision for precisions in class_precisions for precision in precisions)
        terms = [
            rf"{level_count} \cdot {format_tex_value(precision)}"
            for precision, level_count in sorted(precision_counts.items(), reverse=True)
        ]
        formula = format_tex_fraction(r"\sum_c \sum_r \max_{r' \ge r} P_c(r')", r"101\,C")
        return formula, format_tex_fraction(format_tex_series(terms), len(RECALL_LEVELS) * len(class_precisions))

    interpolation_note = (
        "Average precision is the mean, over classes and 101 levels of recall, of the best precision there or beyond."
    )
    value = metrics.detection_average_precision(truths, detections, iou_threshold)
    return MetricResult(
        value, rf"\mathrm{{AP}}_{{{format_tex_value(iou_threshold)}}}", format_steps, (*notes, note, interpolation_note)
    )


def get_iou_threshold(inputs: ExampleInputs) -> Fraction:
    """Return the minimum IoU of a match, which defaults to 0.5."""
    return inputs.parse_required("iou_threshold", parse_rate) if "iou_threshold" in inputs else Fraction(1, 2)


def list_sizes(inputs: ExampleInputs) -> Iterator[Fraction]:
    """Yield the width and height of each of `boxes`, and the areas of both, their intersection and their union."""
    for left, top, right, bottom in inputs.parse_required("boxes", create_list_parser(partial(_parse_corners, inputs))):
        yield from (right - left, bottom - top)
    yield from (Fraction(_compute_box_pair_metric(name, inputs).value or 0) for name in _AREA_NAMES)


def list_overlaps(inputs: ExampleInputs) -> tuple[Fraction, ...]:
    """Return the IoU threshold and each nonzero IoU of a detection with a true box of the same image and class."""
    truths, detections, _ = _read_truths_and_detections(inputs)
    pairs = [
        (truth, detection)
        for truth in truths
        for detection in detections
        if (truth.image, truth.label) == (detection.image, detection.label)
    ]
    return get_iou_threshold(inputs), *filter(
        None, (metrics.iou(truth.corners, detection.corners) for truth, detection in pairs)
    )


def _compute_coco_average_precision(inputs: ExampleInputs) -> MetricResult:
    truths, detections, notes = _read_truths_and_detections(inputs)

    def format_steps() -> tuple[str, ...]:
        terms = [
            format_tex_value(metrics.detection_average_precision(truths, detections, iou_threshold))
            for iou_threshold in COCO_THRESHOLDS
        ]
        return format_tex_fraction(r"\mathrm{AP}_{0.5} + \cdots + \mathrm{AP}_{0.95}", 10), format_tex_fraction(
            " + ".join(terms), 10
        )

    return MetricResult(metrics.coco_average_precision(truths, detections), r"\mathrm{AP}", format_steps, notes)


def _compute_box_pair_metric(name: str, inputs: ExampleInputs) -> MetricResult:
    boxes = inputs.parse_required("boxes", create_list_parser(partial(_parse_corners, inputs)))
    if len(boxes) != 2:
        raise InvalidExampleError(f"boxes must hold two boxes, not {len(boxes)}", "boxes")
    intersection, union = metrics.overlap(*boxes)
    first_area, second_area = map(metrics.area, boxes)
    if name != "iou":
        return create_count_result(
            (intersection, union, first_area, second_area)[_AREA_NAMES.index(name)], name.replace("_", " ")
        )
    template = format_tex_fraction(r"<|A \cap B|>", r"<|A|> + <|B|> - <|A \cap B|>")
    return create_formula_result(
        metrics.iou(*boxes),
        r"\mathrm{IoU}",
        template,
        {r"|A \cap B|": intersection, "|A|": first_area, "|B|": second_area},
    )


def _read_truths_and_detections(inputs: ExampleInputs) -> tuple[list[metrics.Box], list[metrics.Box], tuple[str, ...]]:
    """Return the true boxes, the detections that score at least `threshold`, and a note on that threshold."""
    inputs.require_keys("truths", "detections")
    truths, detections = (
        inputs.parse_required(key, create_list_parser(partial(_parse_box, inputs), MAX_BOXES))
        for key in ("truths", "detections")
    )
    _require_key_on_all_or_none(inputs, "score", "detections")
    for key in ("class", "image"):
        _require_key_on_all_or_none(inputs, key, "truths", "detections")
    if (threshold := inputs.parse_optional("threshold", parse_number)) is None:
        return truths, detections, ()
    retained_detections = [box for box in detections if box.score >= threshold]
    return truths, retained_detections, (f"Detections are kept at score ≥ {format_plain_value(threshold)}.",)


def _require_key_on_all_or_none(inputs: ExampleInputs, key: str, *list_keys: str) -> None:
    """Raise if only some boxes in the lists `list_keys` have `key`, since the rest would silently match wrongly."""
    key_presence = {
        list_key: inputs.parse_required(list_key, create_list_parser(lambda box: isinstance(box, dict) and key in box))
        for list_key in list_keys
    }
    for list_key, flags in key_presence.items():
        if any(map(any, key_presence.values())) and not all(flags):
            raise InvalidExampleError(f"some boxes have `{key}`, so all {list_key} need it", list_key)


def _read_iou_threshold_with_note(inputs: ExampleInputs) -> tuple[Fraction, str]:
    iou_threshold = get_iou_threshold(inputs)
    return iou_threshold, (
        "In order of confidence, each detection takes the free true box of its class that it overlaps most, "
        f"at IoU ≥ {format_plain_value(iou_threshold)}."
    )


def _parse_box(inputs: ExampleInputs, value: object) -> metrics.Box:
    if not isinstance(value, dict):
        value = {"box": value}
    if "box" not in value or not value.keys() <= {"box", "class", "score", "image"}:
        raise ValueError(
            f"a box, or a table of box and optionally class, score and image, not {format_toml_value(value)}"
        )
    class_label, image = (parse_class_label(value.get(key, "")) for key in ("class", "image"))
    return metrics.Box(_parse_corners(inputs, value["box"]), class_label, parse_number(value.get("score", 1)), image)


def _parse_corners(inputs: ExampleInputs, value: object) -> tuple[Fraction, ...]:
    is_xywh = inputs.parse_optional("box_format", create_choice_parser("xyxy", "xywh")) == "xywh"
    if isinstance(value, list | tuple) and len(value) == 4:
        left, top, right, bottom = map(parse_number, value)
        right, bottom = (left + right, top + bottom) if is_xywh else (right, bottom)
        if left <= right and top <= bottom:
            return left, top, right, bottom
    expected_format = "[x, y, width, height]" if is_xywh else "[x1, y1, x2, y2] with x1 ≤ x2 and y1 ≤ y2"
    raise ValueError(f"{expected_format}, not {format_toml_value(value)}")


DETECTION_METRICS: dict[str, MetricFunction] = {
    "coco_average_precision": _compute_coco_average_precision,
    **{name: partial(_compute_box_pair_metric, name) for name in ("iou", *_AREA_NAMES)},
}
