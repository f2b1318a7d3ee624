"""The messages that the build exchanges with the renderer process, as one line of JSON each."""

from msgspec import Struct

LESS_THAN_PLACEHOLDER = "\ue03c"
"""A private-use character for a literal `<` in a request. The renderer can parse even an escaped `<` as a tag."""

LIMIT_HINT = "split the diagram into smaller ones"


class RenderRequest(Struct, frozen=True):
    """A Mermaid `source` to render. The renderer process exits if that takes longer than `timeout_seconds`."""

    source: str
    timeout_seconds: float


class RenderedDiagram(Struct, frozen=True, tag=True):
    """An `<svg>` element in which every id starts with `ID_PREFIX_PLACEHOLDER`. `text` has its title and labels."""

    svg: str
    text: str
    has_dark_theme: bool
    has_removed_image: bool


class RenderFailure(Struct, frozen=True, tag=True):
    """The reason why a diagram was not rendered. `code` is a diagnostic code, and `offset` an index into the source."""

    code: str
    message: str
    hint: str = ""
    offset: int | None = None
