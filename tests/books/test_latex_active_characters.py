r"""A character that `\mathcode` makes active is expanded in formulas, or else reported."""

import pytest
from books.latex_helpers import read_statement

from encyclopedia.tex import render_mathml


def define_active(definition):
    return rf'{{\catcode`!=\active\gdef!{definition}}}\mathcode`\!="8000 '


GREEK = define_active(r"{\formula}") + r"\def\formula#1{\if#1A\varphi\else#1\fi}"
COMMA = r"\mathchardef\comma=\mathcode`,\begingroup\lccode`~=`,\lowercase{\endgroup\def~}{\comma\;}\mathcode`,=32768 "
BAR = r"{\catcode`|=\active\global\let|\mid}"


@pytest.mark.parametrize(
    ("preamble", "body", "expected_markup"),
    [
        (GREEK, r"Yes! $!A+!B_{!A}$ \(!{A}\text{!A}\)", r"Yes! $\varphi+B_{\varphi}$ $\varphi\text{!A}$"),
        (GREEK, r"$!A$ {\def\formula{\neg}$!A$} $!A$", r"$\varphi$ $\neg A$ $\varphi$"),
        (GREEK, r'{\mathcode`!="5021 $!A$} $!A$', r"$!A$ $\varphi$"),
        (GREEK, r"$\color{red!50}!A$", r"$\color{red!50}\varphi$"),
        (GREEK + r"\DeclareMathSymbol{\bang}{\mathord}{operators}{`!}", r"$n\bang A$", "$n!A$"),
        (define_active(r"#1#2{(#2,#1)}"), "$!ab!ac$", "$(b,a)(c,a)$"),
        (define_active(r"#1{\def\last{#1}}"), r"$!a!b\last!a\last$", "$ba$"),
        (define_active(r"#1{\gdef\last{#1}}"), r"$x!a$ $x!b$ $x!a$ \last", "$x$ $x$ $x$ a"),
        (COMMA, "$a,b,c$", r"$a,\;b,\;c$"),
        (BAR, r'${\mathcode`|="8000 a|b}|c|$ $|d|$', r"${a\mid b}|c|$ $|d|$"),
        (BAR, r'$\left(\mathcode`|="8000 a|b\middle|c\right)|d|$', r"$\left(a\mid b\middle|c\right)|d|$"),
        (
            BAR + r'{\global\mathcode`|="8000}',
            r"$\begin{array}{c|c}a|b\end{array}$",
            r"$\begin{array}{c|c}a\mid b\end{array}$",
        ),
    ],
)
def test_active_character_is_expanded(tmp_path, preamble, body, expected_markup):
    label = read_statement(tmp_path, body, preamble)
    assert (label.markup.replace("\\!", "!"), label.problems) == (expected_markup, ())


@pytest.mark.parametrize("preamble", [r'\mathcode`!="8000 ', define_active("{!}"), define_active(r"{\setbox0}")])
def test_unconvertible_active_character_is_reported_and_not_rendered(tmp_path, preamble):
    label = read_statement(tmp_path, "$x!A$", preamble)
    (problem,) = label.problems
    assert 'the active character "!"' in problem.message and (problem.location.line, problem.location.length) == (5, 1)
    assert render_mathml(label.markup.strip("$"), (), False)[1]
