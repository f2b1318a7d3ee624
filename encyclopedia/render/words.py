"""Insert the catalog's words into HTML and Markdown, where they remain text."""

from collections.abc import Callable

from markupsafe import Markup, escape

from encyclopedia.markdown.words import escape_literals
from encyclopedia.model.words import WordCatalog, fill_placeholders


def create_word_filter(catalog: WordCatalog, is_html: bool) -> Callable[..., str]:
    """Return the `word` filter. In HTML it also escapes each argument that no filter has marked safe."""

    def render_message(key: str, arguments: dict[str, object]) -> str:
        text, values = catalog.select_text(key, arguments)
        if is_html:
            values = {name: escape(value) for name, value in values.items()}
        output = fill_placeholders(key, escape_literals(text, is_html=is_html), values)
        return Markup(output) if is_html else output

    constant_outputs: dict[str, str] = {}

    def render_word(key: str, /, **arguments: object) -> str:
        if arguments:
            return render_message(key, arguments)
        if key not in constant_outputs:
            constant_outputs[key] = render_message(key, arguments)
        return constant_outputs[key]

    return render_word
