"""Approximations of the math macros of LaTeX and its common packages."""

from encyclopedia.read.books.latex.command_table import create_macros

_KETS = {
    **create_macros("bra", "m", r"\langle#1|"),
    **create_macros("ket", "m", r"|#1\rangle"),
}

_UNIT_SYMBOLS = {
    "meter": "m", "metre": "m", "second": "s", "gram": "g", "kilogram": "kg", "ampere": "A", "kelvin": "K",
    "mole": "mol", "hertz": "Hz", "newton": "N", "pascal": "Pa", "joule": "J", "watt": "W", "volt": "V", "ohm": "Ω",
    "coulomb": "C", "farad": "F", "henry": "H", "tesla": "T", "radian": "rad", "liter": "L", "litre": "L", "hour": "h",
    "minute": "min", "decibel": "dB", "electronvolt": "eV", "byte": "B", "bit": "bit", "celsius": "°C",
    "degreeCelsius": "°C", "percent": r"\%", "pico": "p", "nano": "n", "micro": "μ", "milli": "m", "centi": "c",
    "kilo": "k", "mega": "M", "giga": "G", "tera": "T", "per": "/", "squared": "^2", "cubed": "^3",
}  # fmt: skip

# These apply in every formula.
MATH_MACROS = {
    **create_macros("smallskip medskip bigskip indent noindent qed adjustlimits nobreakdash vfill"),
    **create_macros("toprule midrule bottomrule", "o", r"\hline"),
    **create_macros("'", "", r"\acute"),
    **create_macros("`", "", r"\grave"),
    **create_macros('"', "", r"\ddot"),
    **create_macros("MoveEqLeft", "o"),
    **create_macros("noalign", "m"),
    **create_macros("rule", "omm"),
    **create_macros("smashoperator lefteqn Aboxed cramped", "om", "#2"),
    **create_macros("mathmakebox", "oom", "{#3}"),
    **create_macros("mathpalette", "mm", r"#1\textstyle{#2}"),
    **create_macros("vdotswithin", "m", r"\vdots"),
    **create_macros("hdotsfor", "om", r"\cdots"),
    **create_macros("accentset", "", r"\overset"),
    **create_macros("buildrel", r"u{\over}m", r"\stackrel{#1}{#2}"),
    **create_macros("splitfrac splitdfrac", "mm", "#1#2"),
}
# These apply only if the book loads the package.
MACROS_BY_PACKAGE = {
    "siunitx": {
        **{name: create_macros(name, "", symbol)[name] for name, symbol in _UNIT_SYMBOLS.items()},
        **create_macros("num", "om", r"\ensuremath{\mathrm{#2}}"),
        **create_macros("si unit", "om", r"\ensuremath{\mathrm{#2}}"),
        **create_macros("SI qty", "omm", r"\ensuremath{\mathrm{#2}\,\mathrm{#3}}"),
        **create_macros("ang", "om", r"\ensuremath{#2^\circ}"),
    },
    "braket": {
        **_KETS,
        **create_macros("Bra", "m", r"\left\langle#1\right|"),
        **create_macros("Ket", "m", r"\left|#1\right\rangle"),
        **create_macros("braket", "m", r"\langle#1\rangle"),
        **create_macros("Braket", "m", r"\left\langle#1\right\rangle"),
        **create_macros("set", "m", r"\{\,\@setbuilder#1|\@nil\,\}"),
        **create_macros("Set", "m", r"\left\{\,\@setbuilder#1|\@nil\,\right\}"),
        **create_macros("@setbuilder", "u{|}u{\\@nil}", r"#1\ifblank{#2}{}{\mid\@setcondition#2\@nil}"),
        **create_macros("@setcondition", "u{|\\@nil}", "#1"),
    },
    "extarrows": {
        **create_macros("xlongrightarrow", "", r"\xrightarrow"),
        **create_macros("xlongleftarrow", "", r"\xleftarrow"),
        **create_macros("xlongleftrightarrow", "", r"\xleftrightarrow"),
        **create_macros("xLongrightarrow", "", r"\xRightarrow"),
        **create_macros("xLongleftarrow", "", r"\xLeftarrow"),
        **create_macros("xLongleftrightarrow", "", r"\xLeftrightarrow"),
    },
    "mathpartir": {
        **create_macros("inferrule infer", "sO{}mm", r"\dfrac{\@premises{#3}}{\@premises{#4}}\@rulename#2=\@nil"),
        **create_macros("@premises", "m", r"\let\@linebreak\\\def\\{\qquad}#1\let\\\@linebreak"),
        **create_macros("@rulename", "u{=}u{\\@nil}", r"\ifblank{#2}{\;\text{#1}}{\@rulevalue#2}"),
        **create_macros("@rulevalue", "u{=}", r"\;\text{#1}"),
        **create_macros("and", "", r"\ifmmode\\\else\space\fi"),
    },
    "physics": {
        **_KETS,
        **create_macros("abs", "sm", r"\left|#2\right|"),
        **create_macros("norm", "sm", r"\left\|#2\right\|"),
        **create_macros("braket", "smg", r"\langle#2|\IfValueTF{#3}{#3}{#2}\rangle"),
        **create_macros("ketbra dyad", "smg", r"|#2\rangle\langle\IfValueTF{#3}{#3}{#2}|"),
        **create_macros("expval ev", "smg", r"\langle\IfValueTF{#3}{#3|#2|#3}{#2}\rangle"),
        **create_macros("dd", "o", r"\mathrm{d}\IfValueT{#1}{^{#1}}"),
        **create_macros(
            "dv", "sO{}mg", r"\frac{\mathrm{d}^{#2}\IfValueT{#4}{#3}}{\mathrm{d}\IfValueTF{#4}{#4}{#3}^{#2}}"
        ),
        **create_macros("pdv", "sO{}mg", r"\frac{\partial^{#2}\IfValueT{#4}{#3}}{\partial\IfValueTF{#4}{#4}{#3}^{#2}}"),
        **create_macros("vb", "sm", r"\mathbf{#2}"),
        **create_macros("tr", "", r"\operatorname{tr}"),
        **create_macros("Tr", "", r"\operatorname{Tr}"),
    },
}
