"""COCO object detection metrics: greedy matching by confidence, and precision at 101 recall levels."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from encyclopedia.metrics.values import Real, convert_to_fraction, convert_to_probability, divide_or_none

Corners = Sequence[Real]

COCO_THRESHOLDS = tuple(Fraction(percent, 100) for percent in range(50, 100, 5))
MAX_DETECTIONS = 100
# COCO's levels are floats, and ten of them slightly exceed their decimal value: a recall of 7/10 is below level 0.70.
RECALL_LEVELS = tuple(step * 0.01 for step in range(101))


class Box(NamedTuple):
    """A ground-truth object or a detection. `corners` is (x1, y1, x2, y2); `score` is used only for detections."""

    corners: Corners
    label: Hashable = ""
    score: Real = 1
    image: Hashable = 0


def area(box: Corners) -> Fraction:
    """Return the area of `box`, given as (x1, y1, x2, y2)."""
    left, top, right, bottom = map(convert_to_fraction, box)
    if right < left or bottom < top:
        raise ValueError("a box is x1, y1, x2, y2, with x1 ≤ x2 and y1 ≤ y2")
    return (right - left) * (bottom - top)


def overlap(first: Corners, second: Corners) -> tuple[Fraction, Fraction]:
    """Return the areas of the intersection and the union of two boxes."""
    a, b = list(map(convert_to_fraction, first)), list(map(convert_to_fraction, second))
    area_sum = area(a) + area(b)
    width, height = (max(min(a[i + 2], b[i + 2]) - max(a[i], b[i]), Fraction(0)) for i in (0, 1))
    return width * height, area_sum - width * height


def iou(first: Corners, second: Corners) -> Fraction | None:
    """Return the intersection over union of two boxes."""
    return divide_or_none(*overlap(first, second))


def match(truths: Sequence[Box], detections: Sequence[Box], iou_threshold: Real = 0.5) -> list[tuple[int, int | None]]:
    """Return (detection index, matched truth index or None) pairs, in descending order of confidence.

    A detection matches the unmatched truth of its image and class with the highest IoU, if that IoU is at least
    `iou_threshold`. Only the `MAX_DETECTIONS` most confident detections of each image and class are included.
    """
    min_iou = convert_to_probability(iou_threshold, "iou_threshold")
    unmatched_truths: dict[Hashable, list[int]] = defaultdict(list)
    for index, truth in enumerate(truths):
        unmatched_truths[truth.image, truth.label].append(index)
    detection_counts: dict[Hashable, int] = defaultdict(int)
    pairs: list[tuple[int, int | None]] = []
    for index in sorted(range(len(detections)), key=lambda i: detections[i].score, reverse=True):
        box = detections[index]
        group = box.image, box.label
        detection_counts[group] += 1
        if detection_counts[group] > MAX_DETECTIONS:
            continue
        best = max(((iou(box.corners, truths[i].corners) or 0, i) for i in unmatched_truths[group]), default=None)
        truth_index = best[1] if best and best[0] >= min_iou else None
        if truth_index is not None:
            unmatched_truths[group].remove(truth_index)
        pairs.append((index, truth_index))
    return pairs


def interpolated_precisions(
    truths: Sequence[Box], detections: Sequence[Box], iou_threshold: Real = 0.5
) -> dict[Hashable, list[Fraction]]:
    """Return, for each class in `truths`, the maximum precision at or above each of `RECALL_LEVELS`."""
    hits: dict[Hashable, list[int]] = defaultdict(list)
    for index, truth_index in match(truths, detections, iou_threshold):
        hits[detections[index].label].append(int(truth_index is not None))
    precisions_by_class = {}
    for label in dict.fromkeys(truth.label for truth in truths):
        truth_count = sum(truth.label == label for truth in truths)
        cumulative_tp = list(accumulate(hits[label]))
        precisions = [*(Fraction(tp, rank) for rank, tp in enumerate(cumulative_tp, 1)), Fraction(0)]
        envelope = list(accumulate(reversed(precisions), max))[::-1]
        recalls = [tp / truth_count for tp in cumulative_tp]
        precisions_by_class[label] = [envelope[bisect_left(recalls, level)] for level in RECALL_LEVELS]
    return precisions_by_class


def detection_average_precision(
    truths: Sequence[Box], detections: Sequence[Box], iou_threshold: Real = 0.5
) -> Fraction | None:
    """Return the interpolated average precision at `iou_threshold`, averaged over the classes in `truths`."""
    class_precisions = interpolated_precisions(truths, detections, iou_threshold).values()
    return divide_or_none(sum(map(sum, class_precisions)), len(RECALL_LEVELS) * len(class_precisions))


def coco_average_precision(truths: Sequence[Box], detections: Sequence[Box]) -> Fraction | None:
    """Return COCO's primary metric: the mean average precision over the IoU thresholds 0.50, 0.55, … 0.95."""
    values = [detection_average_precision(truths, detections, threshold) or 0 for threshold in COCO_THRESHOLDS]
    return divide_or_none(sum(values), len(values)) if truths else None
