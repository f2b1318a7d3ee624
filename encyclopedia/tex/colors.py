r"""Convert the colour models of `\definecolor` to CSS."""

import re

from encyclopedia.tex.errors import TexError

# The number of components in each numeric model, and their maximum value.
_NUMERIC_MODELS = {"rgb": (3, 1), "RGB": (3, 255), "gray": (1, 1), "cmyk": (4, 1)}


def convert_to_css_color(model: str, value: str) -> str | None:
    """Return `value` as `#rrggbb` or a name, or None if `model` is unsupported. Raise `TexError` if it is invalid."""
    if model not in ("HTML", "named", *_NUMERIC_MODELS):
        return None
    if model == "HTML" and re.fullmatch("[0-9a-fA-F]{6}", value):
        return f"#{value}"
    if model == "named" and re.fullmatch("[a-zA-Z]+", value):
        return value
    component_count, maximum = _NUMERIC_MODELS.get(model, (0, 1))
    numbers = re.split(r"[\s,]+", value)
    if len(numbers) == component_count and all(re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", text) for text in numbers):
        components = [float(text) / maximum for text in numbers]
        if max(components) <= 1:
            if model == "cmyk":
                components = [max(0, 1 - component - components[3]) for component in components[:3]]
            channels = components * 3 if model == "gray" else components
            return "#" + "".join(f"{round(channel * 255):02x}" for channel in channels)
    raise TexError(f'"{value}" is not a colour in the model "{model}"')
