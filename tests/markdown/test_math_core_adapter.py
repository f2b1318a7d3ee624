"""Compare the math-core adapter with the stock library. Run these tests before changing the pinned version."""

import re
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
from math_core import LatexToMathML

from encyclopedia.tex import render_mathml


def convert_with_stock_library(tex, display):
    markup = LatexToMathML().convert_with_local_state(tex, displaystyle=display)
    return re.fullmatch("<math[^>]*>(.*)</math>", markup, re.S)[1]


def convert_with_adapter(tex, display):
    markup, problem = render_mathml(tex, (), display)
    assert problem is None
    return re.search("<semantics><mrow>(.*)</mrow><annotation", markup, re.S)[1]


def test_installed_version_is_the_pinned_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert f"math-core=={version('math-core')}" in project["dependencies"]


@pytest.mark.parametrize("display", [False, True])
@pytest.mark.parametrize(
    "tex",
    [
        "a < b > c",
        r"\frac{a + b}{\sqrt[3]{c}}",
        r"\sum_{i=1}^{n} x_i^2 \le \int_0^\infty f'(t)\,dt",
        r"\left\{ \alpha \middle| \beta \right\} \bigl( x \bigr)",
        r"\mathbb{E}[\mathbf{x}] \in \mathcal{B}, \hat{y}, \overline{AB}",
        r"\operatorname{softmax}(z) + \log_2 n + \lim_{n \to \infty} a_n",
        r"\binom{n}{k} \quad \text{for all } k",
        r"\underbrace{a + b}_{c} \approx 50\%",
        # These pass the character counts that trigger the limit checks.
        r"\alpha_{i} + " * 40 + "1",
        "(a)" * 20,
    ],
    ids=lambda tex: tex[:20],
)
def test_formula_that_needs_no_rewriting_matches_the_stock_library(tex, display):
    assert convert_with_adapter(tex, display) == convert_with_stock_library(tex, display)


@pytest.mark.parametrize(
    ("tex", "stock_fragment", "adapted_fragment"),
    [
        (r"\vec x", '<mo stretchy="false">\u20d7</mo>', 'class="math-vector">→</mo>'),
        (r"\dfrac12", 'displaystyle="true"', 'style="math-style:normal;"'),
        (r"\operatorname{<}x", "><</mi>", ">&lt;</mi>"),
        (r"a\\b", "<mi>a</mi><mi>b</mi>", "</mtr><mtr>"),
        (r"\text{5\% off}", "5%off", "5%\xa0off"),
    ],
)
def test_workaround_is_still_needed(tex, stock_fragment, adapted_fragment):
    assert stock_fragment in convert_with_stock_library(tex, False)
    adapted = convert_with_adapter(tex, False)
    assert adapted_fragment in adapted and stock_fragment not in adapted


def test_unknown_command_is_recognized_from_the_error_message():
    problem = render_mathml(r"a + \foo", (), False)[1]
    assert (problem.message, problem.location.column) == (r'invalid TeX: unknown command "\foo"', 5)
    assert "[macros]" in problem.hint
