"""The replacements for commands and environments that math-core lacks."""


def _map_names(names: str, value: str) -> dict[str, str]:
    """Map each of the space-separated `names` to `value`."""
    return dict.fromkeys(names.split(), value)


COMMAND_SUBSTITUTIONS = {
    **_map_names("dotsc dotso dotsx mathellipsis", r"\ldots"),
    **_map_names("dotsb dotsm dotsi", r"\cdots"),
    **_map_names("- / nobreak allowbreak protect notag nonumber hfill hfil centering displaybreak qedhere", ""),
    **_map_names("mathnormal vcenter shoveleft shoveright", ""),
    **_map_names("thicksim", r"\sim"),
    **_map_names("centerdot sdot", r"\cdot"),
    **_map_names("intop smallint", r"\int"),
    **{name: rf"\text{{{name}}}" for name in ("TeX", "LaTeX", "KaTeX")},
    "thickapprox": r"\approx",
    "shortmid": r"\mid",
    "nshortmid": r"\nmid",
    "shortparallel": r"\parallel",
    "nshortparallel": r"\nparallel",
    "smallsmile": r"\smile",
    "smallfrown": r"\frown",
    "varpropto": r"\propto",
    "smallsetminus": r"\setminus",
    "varvdots": r"\vdots",
    "mapsfrom": r"\mathrel{↤}",
    "Longmapsto": r"\mathrel{⟾}",
    "trianglelefteqslant": r"\trianglelefteq",
    "trianglerighteqslant": r"\trianglerighteq",
    "varbigtriangleup": r"\bigtriangleup",
    "varbigtriangledown": r"\bigtriangledown",
    "ocircle": r"\mathord{○}",
    "sslash": r"\mathbin{⫽}",
    "slash": "/",
    "mathsection": r"\S",
    "mathparagraph": r"\P",
    "mathdollar": r"\$",
    "centernot": r"\not",
    "widebar": r"\overline",
    "mathbbold": r"\mathbb",
    "ordinarycolon": ":",
    "\n": r"\ ",
    "\t": r"\ ",
    "enskip": r"\hspace{0.5em}",
    "textcopyright": r"\text{©}",
    "textregistered": r"\text{®}",
    "AA": r"\text{Å}",
    "aa": r"\text{å}",
    "textbackslash": r"\backslash",
    "textdegree": r"\text{°}",
    "strut": r"\mathstrut",
    "pmb": r"\boldsymbol",
    "varlimsup": r"\mathop{\overline{\mathrm{lim}}}",
    "varliminf": r"\mathop{\underline{\mathrm{lim}}}",
    "varinjlim": r"\mathop{\underrightarrow{\mathrm{lim}}}",
    "varprojlim": r"\mathop{\underleftarrow{\mathrm{lim}}}",
    **_map_names("oldstyle goodbreak badbreak break nonscript vtop vbox hfilll DOTSB DOTSI DOTSX", ""),
    **_map_names("mathup symrm symup", r"\mathrm"),
    **_map_names("mathbfup symbfup", r"\mathbf"),
    **_map_names("mathbfit symbfit", r"\boldsymbol"),
    **_map_names("mathsfup symsf symsfup", r"\mathsf"),
    **{f"sym{font}": rf"\math{font}" for font in ("normal", "it", "bb", "frak", "scr", "tt", "cal")},
    **_map_names("dotproduct vdot", r"\cdot"),
    **_map_names("crossproduct cross cp", r"\times"),
    "mit": r"\it",
    "arrowvert": r"\vert",
    "Arrowvert": r"\Vert",
    "bracevert": r"\vert",
    "ointop": r"\oint",
}
# The commands that have arguments, in the format of `parse_macro`.
COMMAND_TEMPLATES = {
    **_map_names("uproot leftroot", "#macro1{}"),
    **_map_names("mathtip texttip", "#macro2{{#1}}"),
    **_map_names("abs absolutevalue vqty", r"\left|#1\right|"),
    **_map_names("vectorbold vb", r"\mathbf{#1}"),
    **_map_names("vectorarrow va", r"\vec{\mathbf{#1}}"),
    **_map_names("vectorunit vu", r"\hat{\mathbf{#1}}"),
    **{name: rf"\textcolor{{{name}}}{{#1}}" for name in ("blue", "orange", "pink", "red", "green", "gray", "purple")},
    "norm": r"\left\|#1\right\|",
    "pqty": r"\left(#1\right)",
    "bqty": r"\left[#1\right]",
    "Bqty": r"\left\{#1\right\}",
    "ketbra": r"\vert{#1}\rangle\langle{#2}\vert",
    "Ketbra": r"\left\vert{#1}\right\rangle\left\langle{#2}\right\vert",
    "overunderset": r"\overset{#1}{\underset{#2}{#3}}",
    "stackbin": r"\mathbin{\overset{#1}{#2}}",
    "skew": "{#2{#3}}",
    "cases": r"\begin{cases}#1\end{cases}",
    "parbox": r"\text{#2}",
    "sout": r"\enclose{horizontalstrike}{#1}",
    "textcircled": r"\enclose{circle}{\text{#1}}",
    "reflectbox": r"\mathreflectbox{\text{#1}}",
    "data": "{#2}",
    "TextOrMath": "{#2}",
    "Space": r"#macro3{\hspace{#1}}",
    "xrightleftarrows": r"#macro2[]{\mathrel{\overset{#2}{\underset{#1}{\rightleftarrows}}}}",
}
# The symbols that math-core accepts only as commands.
CHARACTER_SUBSTITUTIONS = {
    "∅": r"\varnothing", "√": r"\surd", "∠": r"\angle", "∡": r"\measuredangle", "∢": r"\sphericalangle",
    "∴": r"\therefore", "∵": r"\because", "⊤": r"\top", "⊥": r"\bot", "⧫": r"\blacklozenge",
}  # fmt: skip
FONT_SIZE_PERCENTAGES = {
    "tiny": 50, "Tiny": 60, "SMALL": 70, "Small": 80, "scriptsize": 70, "footnotesize": 80,
    "small": 90, "normalsize": 100, "large": 120, "Large": 144, "LARGE": 173, "huge": 207, "Huge": 249, "HUGE": 249,
}  # fmt: skip
TEXT_FONT_COMMANDS = {
    **_map_names("text mbox hbox textnormal textup textmd textrm textsc", "text"),
    **_map_names("textit emph textsl", "textit"),
    **{name: name for name in ("textbf", "texttt", "textsf")},
}
# The CSS that each command applies to its argument.
ARGUMENT_STYLES = {
    "mathreflectbox": "scale:-1 1",
    **_map_names("mathclap clap", "width:0;display:flex;justify-content:center"),
    **_map_names("mathllap llap", "width:0;display:flex;justify-content:flex-end"),
    **_map_names("mathrlap rlap", "width:0;display:flex"),
}
IGNORED_ARGUMENT_COMMANDS = {
    "href",
    "class",
    "cssId",
    "style",
    "htmlClass",
    "htmlId",
    "htmlStyle",
    "htmlData",
    "raisebox",
}
# math-core adds spaces around these arrows, after which `\not` rejects them.
LOGICAL_ARROWS = {"implies": r"\Longrightarrow", "impliedby": r"\Longleftarrow", "iff": r"\Longleftrightarrow"}
NUMBERED_ENVIRONMENTS = {"align", "gather", "multline"}
ENVIRONMENT_SUBSTITUTIONS = {
    **_map_names("split alignedat", "aligned"),
    **_map_names("alignat flalign xalignat xxalignat", "align"),
    **_map_names("multlined lgathered rgathered", "gathered"),
}
# The LaTeX environment for each command of plain TeX.
PLAIN_TEX_ENVIRONMENTS = {
    **_map_names("matrix array", "matrix"),
    "pmatrix": "pmatrix",
    **_map_names("eqalign eqalignno leqalignno", "aligned"),
    "displaylines": "gathered",
}
SMALL_MATRIX_DELIMITERS = {"smallmatrix": "..", "psmallmatrix": "()", "bsmallmatrix": "[]", "vsmallmatrix": "||"}
