"""Compare detection metrics with pycocotools, including ties and classes with no truth or no detection."""

from random import Random

import pytest
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from encyclopedia import metrics
from encyclopedia.metrics import Box


def convert_to_xywh(box):
    left, top, right, bottom = box.corners
    return [left, top, right - left, bottom - top]


def create_coco_dataset(boxes):
    coco = COCO()
    coco.dataset = {
        "images": [{"id": identifier} for identifier in range(3)],
        "categories": [{"id": identifier} for identifier in range(4)],
        "annotations": [
            {
                "id": identifier,
                "image_id": box.image,
                "category_id": box.label,
                "bbox": convert_to_xywh(box),
                "score": box.score,
            }
            | {"area": float(metrics.area(box.corners)), "iscrowd": 0}
            for identifier, box in enumerate(boxes, 1)
        ],
    }
    coco.createIndex()
    return coco


def assert_matches_pycocotools(truths, detections):
    # pycocotools breaks ties in score by image, whereas `metrics` breaks them by list index.
    detections = sorted(detections, key=lambda box: box.image)
    evaluation = COCOeval(create_coco_dataset(truths), create_coco_dataset(detections), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    average_precisions = [
        metrics.detection_average_precision(truths, detections, iou_threshold) for iou_threshold in (0.5, 0.75)
    ]
    assert list(map(float, [metrics.coco_average_precision(truths, detections), *average_precisions])) == pytest.approx(
        evaluation.stats[:3]
    )
    for image_result in evaluation.evalImgs:
        if image_result and image_result["aRng"] == evaluation.params.areaRng[0]:
            matched_truth_ids = {
                index + 1: 0 if truth_index is None else truth_index + 1
                for index, truth_index in metrics.match(truths, detections)
            }
            assert [matched_truth_ids[detection_id] for detection_id in image_result["dtIds"]] == image_result[
                "dtMatches"
            ][0].tolist()


def generate_box(random, labels):
    x, y = random.randint(0, 2), random.randint(0, 2)
    corners = x, y, x + random.randint(3, 5), y + random.randint(3, 5)
    return Box(corners, random.choice(labels), random.randint(1, 4) / 4, random.randint(0, 2))


@pytest.mark.parametrize("seed", range(20))
def test_random_detections_match_pycocotools(seed):
    random = Random(seed)
    truths = [generate_box(random, [0, 0, 1, 2]) for _ in range(random.randint(1, 20))]
    detections = [generate_box(random, [0, 0, 1, 3]) for _ in range(random.randint(1, 30))]
    assert_matches_pycocotools(truths, detections)
    truth, detection = truths[0], detections[0]
    assert float(metrics.iou(truth.corners, detection.corners)) == pytest.approx(
        mask.iou([convert_to_xywh(truth)], [convert_to_xywh(detection)], [0])[0, 0]
    )


def test_recall_just_below_a_recall_level_matches_pycocotools():
    truths = [Box((left, 0, left + 1, 1), 0) for left in range(10)]
    assert_matches_pycocotools(truths, truths[:7])


def test_detections_beyond_the_first_hundred_are_ignored():
    truth = Box((0, 0, 1, 1), 0, 0.1)
    assert_matches_pycocotools([truth], [Box((5, 5, 6, 6), 0, 0.9)] * 100 + [truth])
