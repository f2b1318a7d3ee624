"""Plot a confusion matrix: one row per actual class, one column per predicted class, and cells shaded by count."""

from html import escape

from encyclopedia.model.example_results import ConfusionMatrixView
from encyclopedia.model.words import format_word
from encyclopedia.render.plots.svg import render_svg_element, truncate_and_escape_label

_LEFT_MARGIN, _TOP_MARGIN = 84, 42
_BINARY_CELL_KEYS = (("plot.tp", "plot.fn"), ("plot.fp", "plot.tn"))
# Approximate widths, in pixels, of a digit in a count and of a letter in a label.
_DIGIT_WIDTH, _LETTER_WIDTH = 11, 7


def render_confusion_matrix(matrix: ConfusionMatrixView) -> str:
    """Return `matrix` as SVG, with a dash for each count that is not given."""
    class_count, is_binary = len(matrix.classes), matrix.classes == ("positive", "negative")
    max_count = max(count or 0 for row in matrix.cells for count in row)
    width = max(88 if class_count < 4 else 48, _DIGIT_WIDTH * len(f"{max_count:,}") + 12)
    height = 60 if class_count < 4 else 38
    grid_width, grid_height = class_count * width, class_count * height
    x_label, y_label = escape(format_word("plot.predicted")), escape(format_word("plot.actual"))
    class_names = (format_word("plot.positive"), format_word("plot.negative")) if is_binary else matrix.classes
    shapes = [
        f'<text class="axis" x="{_LEFT_MARGIN + grid_width // 2}" y="12">{x_label}</text>',
        f'<text class="axis" transform="translate(12 {_TOP_MARGIN + grid_height // 2}) rotate(-90)">{y_label}</text>',
    ]
    descriptions = []
    for row, (actual, counts) in enumerate(zip(class_names, matrix.cells, strict=True)):
        y = _TOP_MARGIN + row * height
        column_label = truncate_and_escape_label(actual, width // _LETTER_WIDTH)
        row_label = truncate_and_escape_label(actual, 8)
        shapes += (
            f'<text x="{_LEFT_MARGIN + row * width + width // 2}" y="{_TOP_MARGIN - 8}">{column_label}</text>',
            f'<text class="end" x="{_LEFT_MARGIN - 8}" y="{y + height // 2 + 4}">{row_label}</text>',
        )
        for column, (predicted, count) in enumerate(zip(class_names, counts, strict=True)):
            x, count_text = _LEFT_MARGIN + column * width, "–" if count is None else f"{count:,}"
            css_class = "unknown" if count is None else "hit" if row == column else "miss"
            opacity = 0.06 + 0.3 * ((count or 0) / (max_count or 1))
            center_x, baseline = x + width // 2, y + height // 2 + (1 if is_binary else 6)
            cell_name = escape(format_word(_BINARY_CELL_KEYS[row][column])) if is_binary else ""
            shapes += (
                f'<rect class="{css_class}" x="{x + 1}" y="{y + 1}" width="{width - 2}" height="{height - 2}"'
                f' fill-opacity="{opacity:.2f}"/><text class="count" x="{center_x}" y="{baseline}">{count_text}</text>',
                f'<text class="name" x="{center_x}" y="{baseline + 17}">{cell_name}</text>' if is_binary else "",
            )
            value = format_word("plot.not_given") if count is None else count_text
            descriptions.append(format_word("plot.matrix_cell", actual=actual, predicted=predicted, value=value))
    label = format_word("plot.matrix", cells="; ".join(descriptions))
    return render_svg_element("matrix", _LEFT_MARGIN + grid_width, _TOP_MARGIN + grid_height, label, "".join(shapes))
