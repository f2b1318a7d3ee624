"""Build the MathML elements that no math-core command produces: rules and enclosures."""

from encyclopedia.tex.dimensions import convert_to_ems
from encyclopedia.tex.errors import TexError
from encyclopedia.tex.lexer import TexLexer
from encyclopedia.tex.math_core_adapter import PlaceholderTable

_TEMPLATE_BY_NOTATION = {
    "radical": r"\sqrt{%s}", "longdiv": r"\overline{\left)\,%s\right.}", "phasorangle": r"\phase{%s}",
    "top": r"\overline{%s}", "bottom": r"\underline{%s}",
}  # fmt: skip
# Firefox draws these notations, and site.css draws them in other browsers.
_BORDER_NOTATIONS = {"box", "roundedbox", "circle", "left", "right", "actuarial", "madruwb"}
_STRIKE_NOTATIONS = {"updiagonalstrike", "downdiagonalstrike", "horizontalstrike", "verticalstrike"}


def rewrite_rule(name: str, lexer: TexLexer, placeholders: PlaceholderTable) -> str:
    r"""Read `\rule[RAISE]{WIDTH}{HEIGHT}` or `\Rule{WIDTH}{HEIGHT}{DEPTH}`, and return TeX for its placeholder."""
    offset = convert_to_ems(lexer.read_optional_argument() or "0em")
    width, height = convert_to_ems(lexer.read_argument()), convert_to_ems(lexer.read_argument())
    if name == "Rule":
        offset = -convert_to_ems(lexer.read_argument())
        height -= offset
    size = f'width="{max(width, 0):g}em" height="{max(height, 0):g}em"'
    markup = f'<mspace {size} style="background:currentColor;print-color-adjust:exact"/>'
    if offset:
        extent = f'height="{max(height + offset, 0):g}em" depth="{max(-offset, 0):g}em"'
        markup = f'<mpadded {extent} voffset="{offset:g}em">{markup}</mpadded>'
    return rf"\text{{{placeholders.add_markup(markup)}}}"


def rewrite_enclosure(notations: str, tex: str, placeholders: PlaceholderTable) -> str:
    r"""Return TeX for the already rewritten `tex` within each of the `notations` of `\enclose`."""
    for notation in dict.fromkeys(notations.replace(",", " ").split()):
        if notation in _TEMPLATE_BY_NOTATION:
            tex = _TEMPLATE_BY_NOTATION[notation] % tex
        elif notation in _BORDER_NOTATIONS or notation in _STRIKE_NOTATIONS:
            strike = f'<mrow class="menclose-{notation}"></mrow>' if notation in _STRIKE_NOTATIONS else ""
            markup = f'<menclose notation="{notation}">{placeholders.convert_formula(tex)}{strike}</menclose>'
            tex = rf"\text{{{placeholders.add_markup(markup)}}}"
        else:
            raise TexError(f"\\enclose{{{notation}}} is not supported")
    return f"{{{tex}}}"
