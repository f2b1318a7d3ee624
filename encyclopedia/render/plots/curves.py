"""Plot curves on the unit square: precision against recall, ROC, and precision against prevalence."""

import json
from collections.abc import Sequence
from html import escape

from encyclopedia.model.example_results import PrevalenceCurve, ThresholdPoint, ThresholdSweep
from encyclopedia.model.words import format_word
from encyclopedia.render.plots.svg import render_svg_element

PlotPoint = tuple[float, float]

_LEFT_MARGIN, _TOP_MARGIN, _WIDTH, _HEIGHT = 46, 10, 220, 180
_METRIC_KEYS = (
    "plot.threshold",
    "plot.tp",
    "plot.fp",
    "plot.fn",
    "plot.tn",
    "plot.precision",
    "plot.recall",
    "plot.fpr",
    "plot.f1",
)


def render_prevalence_curve(curve: PrevalenceCurve) -> str:
    """Return `curve` as SVG, with a marker at the example's prevalence."""
    prevalence, precision = curve.chosen
    label = format_word("plot.prevalence_curve", prevalence=f"{prevalence:.3g}", precision=f"{precision:.3g}")
    return _render_curve_plot(
        label, format_word("plot.prevalence"), format_word("plot.precision"), curve.points, curve.chosen
    )


def render_sweep_curves(sweep: ThresholdSweep) -> str:
    """Return the precision-recall and ROC plots, the metrics at the selected threshold, and a threshold slider."""
    points, selected_point = sweep.points[::-1], sweep.points[sweep.chosen]
    # A step function, as average precision assumes. Linear interpolation would overstate precision.
    steps: list[PlotPoint] = []
    for recall, precision in filter(None, map(_get_precision_recall_point, points)):
        steps += (steps[-1][0] if steps else 0, precision), (recall, precision)
    roc = [*filter(None, map(_get_roc_point, points))]
    plots = (
        _render_curve_plot(
            format_word("plot.precision_recall_curve"),
            format_word("plot.recall"),
            format_word("plot.precision"),
            steps,
            _get_precision_recall_point(selected_point),
        ),
        _render_curve_plot(
            format_word("plot.roc_curve"),
            format_word("plot.false_positive_rate"),
            format_word("plot.true_positive_rate"),
            [(0, 0), *roc],
            _get_roc_point(selected_point),
            show_diagonal=True,
        ),
    )
    plot_indexes = [index for index, curve in enumerate((steps, roc)) if curve]
    slider_stops = [
        [
            format_threshold_metrics(point),
            [
                _format_marker_transform((_get_precision_recall_point, _get_roc_point)[index](point))
                for index in plot_indexes
            ],
        ]
        for point in sweep.points
    ]
    stops_json = escape(json.dumps(slider_stops, separators=(",", ":")), False).replace("'", "&#39;")
    labels = [escape(format_word(key)) for key in _METRIC_KEYS]
    values = zip(labels, map(escape, format_threshold_metrics(selected_point)), strict=True)
    return (
        f'<div class="plots">{"".join(plots[index] for index in plot_indexes)}</div>'
        f'<label class="slider" hidden>{labels[0]} <input type="range" min="0" max="{len(slider_stops) - 1}"'
        # After Back, a browser would restore the slider's position without an input event.
        f' autocomplete="off" value="{sweep.chosen}" data-stops=\'{stops_json}\'></label>'
        f'<dl class="readings">{"".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in values)}</dl>'
    )


def format_threshold_metrics(point: ThresholdPoint) -> list[str]:
    """Return the threshold, counts and rates of `point` as display strings, in the order of `_METRIC_KEYS`."""
    counts = (f"{count:,}" for count in (point.tp, point.fp, point.fn, point.tn))
    rates = (point.precision, point.recall, point.fpr, point.f1)
    rate_texts = (format_word("plot.undefined") if rate is None else f"{rate:.3f}" for rate in rates)
    return [f"{point.threshold:.12g}", *counts, *rate_texts]


def _get_precision_recall_point(point: ThresholdPoint) -> PlotPoint | None:
    return None if point.recall is None or point.precision is None else (point.recall, point.precision)


def _get_roc_point(point: ThresholdPoint) -> PlotPoint | None:
    return None if point.fpr is None or point.recall is None else (point.fpr, point.recall)


def _format_coordinates(point: PlotPoint) -> str:
    return f"{_LEFT_MARGIN + point[0] * _WIDTH:.4g} {_TOP_MARGIN + (1 - point[1]) * _HEIGHT:.4g}"


def _format_marker_transform(point: PlotPoint | None) -> str:
    """Return the SVG transform that moves the marker to `point`, or hides it if `point` is undefined."""
    return f"translate({_format_coordinates(point)})" if point else "scale(0)"


def _render_axes() -> str:
    quarters = (0.25, 0.5, 0.75, 1)
    grid = "".join(
        f"M{_format_coordinates((0, fraction))}h{_WIDTH}M{_format_coordinates((fraction, 1))}v{_HEIGHT}"
        for fraction in quarters
    )
    ticks = "".join(
        f'<text x="{_LEFT_MARGIN + fraction * _WIDTH:g}" y="{_TOP_MARGIN + _HEIGHT + 17}">{fraction:g}</text>'
        f'<text class="end" x="{_LEFT_MARGIN - 8}" y="{_TOP_MARGIN + (1 - fraction) * _HEIGHT + 4:g}">'
        f"{fraction:g}</text>"
        for fraction in (0, 0.5, 1)
    )
    axes = f"M{_format_coordinates((0, 1))}v{_HEIGHT}h{_WIDTH}"
    return f'<path class="grid" d="{grid}"/><path class="axes" d="{axes}"/>{ticks}'


_AXES_SVG = _render_axes()


def _render_curve_plot(
    label: str,
    x_label: str,
    y_label: str,
    points: Sequence[PlotPoint],
    marked_point: PlotPoint | None,
    *,
    show_diagonal: bool = False,
) -> str:
    x_label, y_label = escape(x_label), escape(y_label)
    shapes = (
        _AXES_SVG,
        f'<text class="axis" x="{_LEFT_MARGIN + _WIDTH // 2}" y="{_TOP_MARGIN + _HEIGHT + 36}">{x_label}</text>',
        f'<text class="axis" transform="translate(12 {_TOP_MARGIN + _HEIGHT // 2}) rotate(-90)">{y_label}</text>',
        f'<path class="chance" d="M{_format_coordinates((0, 0))}L{_format_coordinates((1, 1))}"/>'
        if show_diagonal
        else "",
        f'<path class="curve" d="M{"L".join(map(_format_coordinates, points))}"/>',
        f'<circle class="marker" r="5" transform="{_format_marker_transform(marked_point)}"/>',
    )
    return render_svg_element("plot", _LEFT_MARGIN + _WIDTH + 10, _TOP_MARGIN + _HEIGHT + 42, label, "".join(shapes))
