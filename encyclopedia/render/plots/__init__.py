"""Plots as inline SVG. They have only shapes and class names, so that the style sheet sets light and dark colors."""

from collections.abc import Callable

from encyclopedia.model.example_results import ConfusionMatrixView, PrevalenceCurve, ThresholdSweep
from encyclopedia.model.list_views import GraphView
from encyclopedia.model.markup import PageLink
from encyclopedia.model.views import SectionView
from encyclopedia.render.plots.confusion_matrix import render_confusion_matrix
from encyclopedia.render.plots.curves import render_prevalence_curve, render_sweep_curves
from encyclopedia.render.plots.neighbor_graph import render_neighbor_graph
lazy from encyclopedia.render.plots.prerequisite_graph import render_prerequisite_graph


def render_plot(value: object, build_url: Callable[[PageLink], str], title: str = "") -> str:
    """Return the plot of `value`, which may be empty. `title` labels the center node of a Related section's graph."""
    match value:
        case SectionView():
            return render_neighbor_graph(title, value, build_url)
        case GraphView():
            return render_prerequisite_graph(value, build_url)
        case ConfusionMatrixView():
            return render_confusion_matrix(value)
        case ThresholdSweep():
            return render_sweep_curves(value)
        case PrevalenceCurve():
            return render_prevalence_curve(value)
    raise TypeError(f"there is no picture of a {type(value).__name__}")
