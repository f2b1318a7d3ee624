"""Render a fenced Mermaid block as inline SVG, and report each diagram block that is shown as code."""

from markdown_it.token import Token
from msgspec.structs import replace

from encyclopedia.limits import get_limits
from encyclopedia.markdown.compiled_body import ID_PREFIX_PLACEHOLDER
from encyclopedia.markdown.diagrams.comments import mask_diagram_comments
from encyclopedia.markdown.diagrams.labels import rewrite_labels
from encyclopedia.markdown.diagrams.messages import LIMIT_HINT, RenderedDiagram, RenderFailure, RenderRequest
from encyclopedia.markdown.diagrams.renderer_process import render_mermaid
from encyclopedia.markdown.document import DocumentState
from encyclopedia.markdown.fences import MERMAID
from encyclopedia.markdown.source_map import InlineSource

MAX_SOURCE_LENGTH = 50_000


def render_diagram(document: DocumentState, token: Token, language: str) -> tuple[str, str] | None:
    """Return the fence `token` as HTML and plain text. If it cannot be drawn, report the reason and return None."""
    source: InlineSource = token.meta["inline_source"]
    if not source.text.strip():
        return None
    if language == MERMAID:
        result = _render_mermaid_source(document, source)
    else:
        result = RenderFailure("unrendered-diagram", "only Mermaid is drawn", "export it as SVG, and embed that file")
    if isinstance(result, RenderFailure):
        message = f"this {language} diagram is shown as code: {result.message}"
        offset = source.get_document_offset(result.offset or 0)
        document.source.report_problem(result.code, message, offset, 1, result.hint)
        return None
    if result.has_removed_image:
        message = "an image in this diagram is not shown, because a diagram cannot load files"
        document.source.report_problem("unrendered-diagram", message, source.get_document_offset(0), 1)
    # No heading's id contains a period, so these ids cannot collide with one.
    document.diagram_count += 1
    svg = result.svg.replace(ID_PREFIX_PLACEHOLDER, f"{ID_PREFIX_PLACEHOLDER}diagram.{document.diagram_count}.")
    css_class = "diagram dark" if result.has_dark_theme else "diagram"
    return f'<div class="{css_class}" dir="ltr" tabindex="0">{svg}</div>', result.text


def _render_mermaid_source(document: DocumentState, source: InlineSource) -> RenderedDiagram | RenderFailure:
    """Render `source`. The offset of a failure is an index into `source.text`."""
    if len(source.text) > MAX_SOURCE_LENGTH:
        message = f"it has more than {MAX_SOURCE_LENGTH:,} characters"
        return RenderFailure("text-limit", message, LIMIT_HINT)
    public_text = mask_diagram_comments(source.text, MERMAID)
    rewritten_text = rewrite_labels(document, InlineSource(public_text, source.start, source.shifts))
    # A masked comment leaves trailing spaces, which the CSV syntax of a Sankey diagram does not allow.
    rewritten_text = "\n".join(line.rstrip() for line in rewritten_text.split("\n"))
    if document.formula_collector:
        # The output of this pass is discarded.
        return RenderedDiagram("", "", has_dark_theme=False, has_removed_image=False)
    result = render_mermaid(RenderRequest(rewritten_text + "\n", get_limits().diagram_timeout_seconds))
    if isinstance(result, RenderFailure) and result.offset is not None:
        return replace(result, offset=_map_offset(result.offset, rewritten_text, public_text))
    return result


def _map_offset(offset: int, rewritten_text: str, original_text: str) -> int:
    """Map `offset` in `rewritten_text` to `original_text`, or to the start of its line if that differs before it."""
    *previous_lines, line_prefix = rewritten_text[: min(offset, len(rewritten_text.rstrip()))].split("\n")
    line_start = sum(len(line) + 1 for line in original_text.split("\n")[: len(previous_lines)])
    return line_start + len(line_prefix) * original_text.startswith(line_prefix, line_start)
