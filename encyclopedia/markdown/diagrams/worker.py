"""The renderer process: it reads each `RenderRequest` from standard input, and responds on standard output."""

import faulthandler
import re
import signal
import sys

from msgspec import json
lazy import merman

from encyclopedia.markdown.diagrams.inline_svg import LABEL_LINE_CLASS, convert_to_inline_svg
from encyclopedia.markdown.diagrams.messages import (
    LESS_THAN_PLACEHOLDER,
    LIMIT_HINT,
    RenderedDiagram,
    RenderFailure,
    RenderRequest,
)

# The first colours of Mermaid's own chart palettes are too pale to see on the page.
_CHART_COLORS = "#6f9fd8 #f2a65a #7fbf7f #e88080 #b699d6 #c4a484 #f0a6cf #a6a6a6 #d4d15f #6cc8d4 #b9d0ee #f8d3a9"
_THEME_VARIABLES = {
    **{f"pie{number}": color for number, color in enumerate(_CHART_COLORS.split(), 1)},
    "xyChart": {"plotColorPalette": _CHART_COLORS.replace(" ", ",")},
}
_OPTIONS_JSON = json.encode(
    {
        # This pipeline converts HTML labels to SVG text with fixed line breaks, so no font makes a label rewrap.
        "svg": {"pipeline": "resvg-safe"},
        "site_config": {
            "theme": "default",
            "look": "classic",
            "fontFamily": "Arial, Helvetica, sans-serif",
            "themeVariables": _THEME_VARIABLES,
        },
        "resources": {"limits": {"max_svg_elements": 10_000, "max_svg_bytes": 2_000_000}},
    }
).decode()
# The diagram type before a message, and the byte offset after it.
_MESSAGE_CONTEXT = re.compile(r"^Diagram parse error \([^()]*\): | at \d+$")


def serve_requests() -> None:
    """Respond to each request until standard input is closed."""
    for line in sys.stdin.buffer:
        request = json.decode(line, type=RenderRequest)
        _set_timeout(request.timeout_seconds)
        response = _render_diagram(request.source)
        _set_timeout(0)
        sys.stdout.buffer.write(json.encode(response) + b"\n")
        sys.stdout.buffer.flush()


def _set_timeout(seconds: float) -> None:
    """End this process after `seconds`, even during a native call. 0 cancels the timeout."""
    if sys.platform != "win32":
        # Processor time does not depend on the machine's load, so a busy machine gives the same result.
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _render_diagram(source: str) -> RenderedDiagram | RenderFailure:
    try:
        renderer = merman.Merman()
    except (ImportError, OSError) as error:
        return RenderFailure("unrendered-diagram", f"the package merman cannot be loaded: {error}")
    try:
        svg = renderer.render_svg(source, _OPTIONS_JSON)
        if "<" in source and LABEL_LINE_CLASS not in svg:
            # If a label is malformed HTML, our pipeline silently drops all labels, and the default one raises an error.
            renderer.render_svg(source, None)
        return convert_to_inline_svg(svg.replace(LESS_THAN_PLACEHOLDER, "&lt;"))
    except merman.MermanError.Binding as error:
        if error.code_name == "MERMAN_RESOURCE_LIMIT_EXCEEDED":
            message = f"it exceeds the renderer's limit `{error.resource.limit_id}`"
            return RenderFailure("text-limit", message, LIMIT_HINT)
        if "validate-well-formed-svg" in error.message:
            return RenderFailure("invalid-diagram", "a label is not well-formed HTML", "write #lt; for a literal <")
        span = error.diagnostic and error.diagnostic.span
        offset = len(source.encode()[: span.start].decode(errors="ignore")) if span else None
        message = _MESSAGE_CONTEXT.sub("", error.message).replace(LESS_THAN_PLACEHOLDER, "<")
        return RenderFailure("invalid-diagram", " ".join(message.split())[:300], offset=offset)


if __name__ == "__main__":
    serve_requests()
