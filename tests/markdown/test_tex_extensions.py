"""Commutative diagrams, chemistry, and the commands that math-core or MathJax lacks."""

import re
from html import unescape

import pytest

from encyclopedia.tex import convert_to_portable_tex, render_mathml
from encyclopedia.tex.chemistry import translate_formula, translate_quantity
from encyclopedia.tex.lexer import COMMAND_PATTERN
from encyclopedia.tex.mathjax_commands import MATHJAX_COMMANDS
from encyclopedia.tex.substitutions import COMMAND_SUBSTITUTIONS, COMMAND_TEMPLATES


def render_markup(source):
    mathml, problem = render_mathml(source, (), True)
    assert problem is None
    return re.sub("<annotation.*</annotation>", "", mathml, flags=re.S)


def extract_text(markup):
    return re.sub(r"[\s\u2061-\u2064\ufe00]", "", unescape(re.sub("<[^>]*>", "", markup)))


@pytest.mark.parametrize(
    ("source", "expected_text"),
    [
        (r"\lambda*v+\operatorname*{f}", "λ∗v+f"),
        ("∴a⊥b∛c", "∴a⊥b∛c"),
        (r"p\not\implies q", "p⟹\u0338q"),
        (r"\root 3\of x", "x3"),
        (r"a\buildrel d\over=b", "a=db"),
        (r"\unicode{x3b1}\char37\verb|a_b|", "α%a_b"),
        (r"\mathtip{a}{b}\raise2pt{c}", "ac"),
        (r"\text{in \ce{H2O}}", "inH2O"),
        (r"\mathbfcal{A1}\symbffrak g\mathbfsf{b2}\mathsfit{x}\boldsymbol{\mathcal X}", "𝓐𝟏𝖌𝗯𝟮𝘹𝓧"),
        (r"\toggle{a}{b}\endtoggle\mmlToken{mi}[mathvariant='bold']{x}\makebox[1em][l]{c}", "a𝐱c"),
    ],
)
def test_command_is_rendered(source, expected_text):
    assert extract_text(render_markup(source)) == expected_text


@pytest.mark.parametrize(
    ("source", "equivalent"),
    [
        (r"{\scr L_{a}}M", r"{\mathscr{L_{a}}}M"),
        (r"\left(\scr L\right)M", r"\left(\mathscr{L}\right)M"),
        (r"\begin{matrix}\scr L&M\end{matrix}", r"\begin{matrix}\mathscr{L}&M\end{matrix}"),
        (r"x{a+{b}\above 2pt c}", r"x{\genfrac{}{}{0.2em}{}{a+{b}}{c}}"),
        (r"n\atopwithdelims\langle\rangle k", r"\left\langle\genfrac{}{}{0em}{}{n}{k}\right\rangle"),
        (r"a\mkern 1em b\hspace{9mu}c\kern1pc d", r"a\hspace{1em}b\hspace{.5em}c\hspace{1.2em}d"),
        (r"\definecolor{sky}{rgb}{0,.5,1}\color{sky}a", r"\color{#0080ff}a"),
        (r"\definecolor{sky}{cmyk}{1,0,0,.2}\textcolor{sky}a", r"\textcolor{#00cccc}a"),
        (r"\definecolor{mid}{gray}{.2}\colorbox{mid}a", r"\colorbox{#333333}a"),
        (r"\textcircled{a}", r"\enclose{circle}{\text{a}}"),
    ],
)
def test_command_renders_like_its_equivalent(source, equivalent):
    assert render_markup(source) == render_markup(equivalent)


@pytest.mark.parametrize(
    ("source", "expected_markup"),
    [
        (r"\rule{2em}{1pt}", '<mspace width="2em" height="0.1em" style="background:currentColor'),
        (r"\rule[-2pt]{1em}{1em}", '<mpadded height="0.8em" depth="0.2em" voffset="-0.2em"><mspace'),
        (r"\Rule{1em}{1em}{2em}", 'height="1em" depth="2em" voffset="-2em"><mspace width="1em" height="3em"'),
        (r"\enclose{circle,left}{x}", '<menclose notation="left"><menclose notation="circle"><mi>x</mi></menclose>'),
        (r"\sout{x}", '<menclose notation="horizontalstrike">'),
    ],
)
def test_command_produces_element(source, expected_markup):
    assert expected_markup in render_markup(source)


def test_unicode_symbol_equals_its_command():
    assert render_markup("∅√2") == render_markup(r"\varnothing\surd 2")


def test_diagram_aligns_vertical_arrows_with_objects():
    markup = render_markup(r"\begin{CD}A @>f>> B @= C\\ @VgVV @. @AA{A}A\\ D @<<k< E @. F\end{CD}")
    rows = [[extract_text(cell) for cell in re.findall("<mtd.*?</mtd>", row)] for row in markup.split("</mtr>")[:-1]]
    assert [row[:5] for row in rows] == [
        ["A", "→f", "B", "=", "C"],
        ["g↓", "", "", "", "↑A"],
        ["D", "←k", "E", "", "F"],
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("2H2O", r"2\, H_{2} O"),
        ("SO4^2- + Na+", r"SO_{4}{}^{2-}+ Na^{+}"),
        ("2e-", r"2\, e^{-}"),
        ("Fe^n+", r"Fe^{n+}"),
        ("^14_6C", r"{}^{14}_{6} C"),
        ("A-B=C#D", r"A{-}B{=}C{\equiv}D"),
        ("A ->[H2][{heat}] B v", r"A \xrightarrow[{\text{heat}}]{H_{2}} B{\downarrow}"),
        ("CuSO4.5H2O(s)", r"CuSO_{4}\cdot 5\, H_{2} O(s)"),
    ],
)
def test_chemical_formula_is_translated(source, expected):
    tex = translate_formula(source)
    assert re.sub(r"\\mathrm\{(\w+)\}", r"\1", tex).replace(" ", "") == expected.replace(" ", "")
    render_markup(rf"\ce{{{source}}}")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("1.5e3 kJ mol-1", r"1.5\cdot 10^{3}\,\mathrm{kJ}\,\mathrm{mol}^{-1}"),
        ("3 m//s2", r"3\,\frac{\mathrm{m}}{\mathrm{s}^{2}}"),
    ],
)
def test_quantity_is_translated(source, expected):
    assert translate_quantity(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        r"\begin{CD}A @>f> B\end{CD}",
        r"\begin{CD}A @x B\end{CD}",
        r"\ce{A\bond{~}B}",
        r"\ce{A ->[x B}",
        r"\unicode{xD800}",
        r"\enclose{spiral}{x}",
        r"\rule{1em}{x}",
        r"\rule{9999cm}{1pt}",
        r"{a\above b}",
        r"\toggle{a}{b}",
        r"\definecolor{a}{rgb}{2,0,0}",
        r"\definecolor{a}{HTML}{red;x}",
        r"\root 3 x",
    ],
)
def test_invalid_source_is_reported(source):
    assert render_mathml(source, (), True)[1].code == "invalid-tex"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\llbracket x\rrbracket\rarr y", "⟦ x⟧→ y"),
        (r"\arctg x", r"\mathop{\mathrm{arctg}} x"),
        (r"\xRightarrow[b]{a}", r"\mathrel{\overset{a}{\underset{b}{\Longrightarrow}}}"),
        (r"\ce{O2}", r"{\mathrm{O}_{2}}"),
        (r"\undefined\alpha", r"\undefined\alpha"),
        (r"\mathchoice{a}{b}{c}{d}\unicode{x41}\class{k}{x}\require{cancel}", r"{b}\text{A}{x}"),
        (r"\definecolor{sky}{HTML}{0080FF}\color{sky}{\scr L}", r"\color{#0080FF}{\mathscr{ L}}"),
        (r"\text{Erd\H{o}s, na\"\i ve\dots}", r"\text{Erdős, naïve…}"),
        (r"\text{if $x\rarr y$, \emph{all} \alpha\%}", r"\text{if $x→ y$, \(\textit{all}\) \(\alpha\)\%}"),
        (r"\text{\textcolor{red}{a b}}", r"\text{\(\textcolor{red}{\text{a b}}\)}"),
        (r"\text{a\textbackslash b \undefined}", r"\text{a\(\backslash\)b \undefined}"),
        (r"\begin{pmatrix*}[r]a\end{pmatrix*}", r"\begin{pmatrix}a\end{pmatrix}"),
        (r"\begin{rcases}a&b\end{rcases}", r"\left.\begin{array}{ll}a&b\end{array}\right\}"),
    ],
)
def test_markdown_output_replaces_commands_that_mathjax_lacks(source, expected):
    assert convert_to_portable_tex(source, ()) == expected


def test_markdown_output_of_every_substitution_has_only_mathjax_commands():
    for name in (*COMMAND_SUBSTITUTIONS, *COMMAND_TEMPLATES):
        tex = convert_to_portable_tex(f"\\{name} {{a}}{{b}}{{c}}", ())
        assert set(COMMAND_PATTERN.findall(tex)) <= MATHJAX_COMMANDS, name
