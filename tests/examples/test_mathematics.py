"""Tests of examples in linear algebra, calculus, statistics and physics."""

import re
import subprocess
import sys
import tomllib
from decimal import Decimal

import pytest
from examples.helpers import check_toml_example
from harness import format_entry_toml
from math_core import LatexToMathML

from encyclopedia import api
from encyclopedia.check.examples.verification import check_example
from encyclopedia.check.numbers.line_breaking import break_equation_chain
from encyclopedia.expressions.arithmetic import convert_to_number
from encyclopedia.expressions.definitions import read_equations
from encyclopedia.expressions.evaluator import Evaluator
from encyclopedia.model.entry import Example

ARRAYS = "A = [[2, 1], [1, 3]], B = [[1, 2], [2, 4]], x = [1, 2], y = [3, -4]"
SAMPLE = "x = [1, 2, 3, 4, 5], y = [2, 4, 5, 4, 5]"


def check_own_equation(equation, given, expect, text=None, language="", entry_equations=()):
    """Return the result and problems of an example with its own `equation`, after converting the TeX of its steps."""
    tables = tomllib.loads(f"given = {{ {given} }}\nexpect = {{ {expect} }}", parse_float=Decimal)
    text = expect.rpartition("=")[2].replace('"', "") if text is None else text
    example = Example(text, equation=(equation,) if equation else (), **tables)
    result, problems = check_example(example, entry_equations, {}, language=language)
    for step in result.steps:
        LatexToMathML().convert_with_local_state(step.tex, displaystyle=True)
        LatexToMathML().convert_with_local_state(step.multiline_tex, displaystyle=True)
    return result, problems


@pytest.mark.parametrize(
    ("tex", "given", "expected"),
    [
        (r"c^d \bmod n", "c = 2790, d = 2753, n = 3233", "65"),
        (r"a^{-1} \bmod n", "a = 3, n = 7", "5"),
        (r"c \Delta T", 'c = "4 J/K", "\\\\Delta T" = "10 degC"', '"40 J"'),
        (r"A x + 2y", ARRAYS, "[10, -1]"),
        (r"x^TAy + x'y + x \cdot y + \langle x, y \rangle", ARRAYS, "-31"),
        (r"x y^\top", ARRAYS, "[[3, -4], [6, -8]]"),
        (r"A^{-1}", ARRAYS, "[[0.6, -0.2], [-0.2, 0.4]]"),
        (r"(A - 2I)^2 x", ARRAYS, "[3, 5]"),
        (r"x A", ARRAYS, "[4, 7]"),
        (r"\det(AA) + \operatorname{tr} A \operatorname{rank} B", ARRAYS, "30"),
        (r"\|y\| + \lVert y \rVert_1 + ||y||_\infty + \|A\|_F^2 + \|B\|_2 + \|A\|_1", ARRAYS, "40"),
        (r"\operatorname{eig}(A)", ARRAYS, "[3.618, 1.382]"),
        (r"\operatorname{eig}(\begin{pmatrix} 2 & 1 \\ 0 & 2 \end{pmatrix})", "", "[2, 2]"),
        (r"\begin{vmatrix} 0 & 1 \\ 2 & 3 \end{vmatrix}", "", "-2"),
        (r"\operatorname{diag}(1, 4)^{-1} (3, 4)^\top", "", "[3, 1]"),
        (r"(1, 0, 0) \times (0, 1, 0)", "", "[0, 0, 1]"),
        (r"\sum_{i,j} A_{ij} x_i y_j + A_{12}", ARRAYS, "-15"),
        (r"\sum_{t=0}^{2} \frac{c_t}{(1+r)^t}", "c = [-100, 55, 121], r = 0.1", "50"),
        (r"\sum_{k=-2}^{2} k^2", "", "10"),
        (r"\sum_{i<j} x_i x_j", SAMPLE, "85"),
        (r"\sum_{1 \le i < j \le 3} ij", "", "11"),
        (r"\prod_{\substack{i=1 \\ i \ne k}}^{n} x_i", SAMPLE + ", k = 2", "60"),
        (r"\sum_{i : y_i > 4} x_i", SAMPLE, "8"),
        (r"\frac{1}{|S|} \sum_{s \in S} s + \sum_{k \in \{1, \ldots, 4\}} k", "S = [2, 4, 9]", "15"),
        (r"\sum_{d \mid m} d", "m = 12", "28"),
        (r"\sum_{k=0}^\infty r^k", "r = 0.999", "1000"),
        (r"\sum_{k \ge 1} \frac{1}{k^2}", "", "1.6449340668"),
        (r"\sum_{k=1}^\infty \frac{(-1)^{k+1}}{k}", "", "0.6931471806"),
        (r"\sum_{k=0}^\infty k \frac{m^k e^{-m}}{k!}", "m = 100", "100"),
        (r"\prod_{k=2}^\infty (1 - k^{-2})", "", '"1/2"'),
        (r"\max_i y_i - \min(y) + \arg\max_i x_i", SAMPLE, "8"),
        (r"(-7) \bmod 3 + \gcd(12, 18)", "", "8"),
        (r"\int_0^1 x^2 dx", "", '"1/3"'),
        (r"\int_{-\infty}^\infty e^{-t^2}\,\mathrm{d}t", "", "1.772453851"),
        (r"\int_1^e \frac{dx}{x} + \int_{-1}^2 |x| dx", "", "3.5"),
        (r"\frac{d^2}{dx^2} x^3 + \frac{du}{dx}, \quad u = 5x", "x = 2", "17"),
        (r"f'(2) + f''(1), \quad f(t) = t^3", "", "18"),
        (r"\frac{\partial^2}{\partial a \partial b} a^2 b^3", "a = 1, b = 2", "24"),
        (r"\nabla_x x^\top A x", ARRAYS, "[8, 14]"),
        (r"\frac{d}{dx} \int_0^x t^2 dt", "x = 3", "9"),
        (r"\lim_{x \to 0} \frac{1 - \cos x}{x^2}", "", '"1/2"'),
        (r"\lim_{n \to \infty} (1 + 1/n)^n", "", "2.718281828"),
        (r"\lim_{x \to 0^+} x \ln x", "", "0"),
        (r"\bar{x} + \operatorname{median}(y)", SAMPLE, "7"),
        (r"\operatorname{Var}(x) + \operatorname{Cov}_{n-1}(x, y)", SAMPLE, "3.5"),
        (r"\operatorname{Corr}(x, y)", SAMPLE, "0.7746"),
        (r"\Phi^{-1}(0.975)", "", "1.959964"),
        (r"\operatorname{Bin}(3; 10, 0.5)", "", '"15/128"'),
        (r"\sin 30^\circ", "", '"1/2"'),
        (r"B^{-1}", ARRAYS, '"undefined"'),
        (r"d/t", 'd = "90 km", t = "1 hour"', '"25 m/s"'),
        (r"\frac12 m v^2", 'm = "2000 g", v = "36 km/h"', '"0.1 kJ"'),
        (r"\sqrt{a^2 + b^2}", 'a = "3 ft", b = "48 inch"', '"60 inch"'),
        (r"\int_0^T g t\,dt", 'g = "9.8 m/s^2", T = "2 s"', '"19.6 m"'),
        (r"\frac{d}{dt} g t^2", 'g = "3 m/s²", t = "1 min"', '"360 m/s"'),
        (r"\sum_i d_i", 'd = ["1 km", "500 m"]', '"1.5 km"'),
        (r"T", 'T = "100 °C"', '"212 degF"'),
        (r"w h", 'w = "12 USD/hour", h = "90 min"', '"18 USD"'),
        (r"a/b", 'a = "1 km", b = "250 m"', "4"),
    ],
)
def test_correct_value_is_checked_and_changed_value_is_wrong(tex, given, expected):
    result, problems = check_own_equation(f"z = {tex}", given, f"z = {expected}")
    assert (result.state, problems) == ("checked", ())
    changed = re.sub(r"\d|undefined", lambda match: "7" if match[0] != "7" else "6", expected, count=1)
    result, problems = check_own_equation(f"z = {tex}", given, f"z = {changed}")
    assert (result.state, [problem.code for problem in problems]) == ("wrong", ["wrong-example"])


@pytest.mark.parametrize(
    ("equation", "given", "expect"),
    [
        (r"\sigma^2 = a + 1, \quad s = \sqrt{\sigma^2}", "a = 3", "s = 2"),
        (r"s = \sqrt{\sigma^2}", '"sigma^2" = 9', "s = 3"),
        (r"H[X] = -\sum_i p_i \log_2 p_i", "p = [0.5, 0.25, 0.25]", '"H[X]" = 1.5'),
        (r"V = \mathbb{E}[X^2] - \mathbb{E}[X]^2", '"E[X^2]" = 13, "E[X]" = 3', "V = 4"),
        (r"\operatorname{Var}(X) = p(1-p)", "p = 0.5", '"Var(X)" = 0.25'),
        (r"\|x\| = \sqrt{\sum_i x_i^2}", "x = [3, 4]", r"'\|x\|' = 5"),
        (r"w_i = \frac{u_i}{\sum_j u_j}, \quad u_i = 2^{s_i}", "s = [0, 1, 0]", "w = [0.25, 0.5, 0.25]"),
        (r"s_i = \sqrt{l_i}, \quad l = \operatorname{eig}(A^\top A)", "A = [[1, 2], [2, 4]]", "s = [5, 0]"),
        (r"\mathrm{precision} = 2a", "a = 3", "precision = 6"),
    ],
)
def test_left_side_names_the_expected_value(equation, given, expect):
    result, problems = check_own_equation(equation, given, expect)
    assert (result.state, problems) == ("checked", ())


@pytest.mark.parametrize(
    ("tex", "given", "expected", "expected_reason"),
    [
        (r"\sum_{k=0}^\infty 2^k", "", "-1", "diverge"),
        (r"\sum_{k=0}^\infty (-1)^k", "", "0.5", "diverge"),
        (r"\sum_{k=1}^\infty \frac1k", "", "1", "diverge"),
        (r"\sum_{k=1}^\infty 1[k > 5000] 2^{-k}", "", "1", "piecewise"),
        (r"\int_0^1 \frac{dx}{x}", "", "1", "singular"),
        (r"\int_0^3 \frac{dx}{(x-1)^2}", "", "-1.5", "singular"),
        (r"\int_0^\infty \sin x\,dx", "", "1", "singular"),
        (r"\int_{-\infty}^\infty e^{-(x-1000)^2} dx", "", "1.77", "singular"),
        (r"\lim_{x \to 0} \sin(1/x)", "", "0", "converge"),
        (r"\lim_{x \to 0} \frac{|x|}{x}", "", "1", "differ"),
        (r"\lim_{x \to \infty} \sin(\pi x)", "", "0", "converge"),
        (r"\lim_{n \to \infty} (-1)^n", "", "1", "converge"),
        (r"\lim_{x \to \infty} \ln \ln x", "", "1", "converge"),
        (r"\frac{d}{dx} |x|", "x = 0", "0", "boundary"),
        (r"\frac{dy}{dx}", "x = 1, y = 2", "3", "depends"),
        (r"\frac{d}{dx} (1 + x) e^x", "x = 0", "1", "two ways"),
        (r"\lfloor \sqrt{2}^2 \rfloor", "", "2", "rounding"),
        (r"\operatorname{eig}(R)", "R = [[0, -1], [1, 0]]", "[0, 0]", "complex"),
        (r"\operatorname{eig}(A)", ARRAYS, "[1.382, 3.618]", "order"),
        (r"\|A\|", ARRAYS, "1", "subscripts"),
        (r"\sum_i x_i y(x_i)", ARRAYS, "1", "may be a function"),
        (r"|A|", ARRAYS, "5", "several ways"),
        (r"A^T", ARRAYS + ", T = 2", "1", "transpose"),
        (r"\operatorname{Var}(x)", SAMPLE, "2.5", "n-1"),
        (r"5 + 4 \bmod 3", "", "0", "parentheses"),
        (r"-\log c", "c = 0.001", "3", "no base"),
        (r"x!", "x = 0.5", "0.886", "non-negative integers"),
        (r"\binom{n}{2}", "n = -3", "6", "non-negative integers"),
        (r"\lg n", "n = 1024", "10", "10 or 2"),
        (r"\sin x", "x = 30", "0.5", "degrees"),
        (r"\arctan x", "x = 1", "45", "degrees"),
        (r"-\sum_i p_i \ln p_i", "p = [0.5, 0.5, 0]", "0.693", "p_i > 0"),
        (r"\frac{2}{3} \bmod 7", "", "3", "modular inverse"),
        (r"2\frac{1}{2}", "", "2.5", "mixed number"),
        (r"b - a", 'a = "20 °C", b = "30 °C"', '"10 °C"', "difference"),
        (r"\sum_{i=1}^{300} \sum_{j=1}^{300} A^{i+j}", ARRAYS, "1", "too many steps"),
    ],
)
def test_uncertain_or_ambiguous_value_gets_no_verdict(tex, given, expected, expected_reason):
    result, (problem,) = check_own_equation(f"z = {tex}", given, f"z = {expected}")
    assert (result.state, problem.code, result.equations) == ("unchecked", "unchecked-equation", (f"z = {tex}",))
    assert expected_reason in problem.message


@pytest.mark.parametrize(
    ("tex", "given", "expected", "expected_code", "expected_message"),
    [
        ("d/t", 'd = "9 m", t = "3 s"', '"3 kg"', "wrong-example", "length/time, not mass"),
        ("d/t", 'd = "9 m", t = "3 s"', "3", "wrong-example", "length/time, not dimensionless"),
        ("d + t", 'd = "9 m", t = "3 s"', '"12 m"', "bad-example", "length and time"),
        (r"\ln d", 'd = "9 m"', "2.2", "bad-example", "dimensionless"),
        ("d", 'd = "9 blorps"', "9", "bad-example", "known unit"),
        ("d", 'd = "9 m**9**9**9"', "9", "bad-example", "known unit"),
        ("d", 'd = "9 J/kg K"', "9", "bad-example", "known unit"),
        ("A x", "A = [[1, 2], [3, 4]], x = [1, 2, 3]", "1", "bad-example", "2×2 matrix by a list of length 3"),
        ("A", "A = [[1, 2], [3]]", "1", "bad-example", "same nonzero length"),
        ("2x", "x = [1, 2]", "[2, 4, 6]", "bad-example", "a list of length 2"),
    ],
)
def test_wrong_dimension_or_shape_is_an_error(tex, given, expected, expected_code, expected_message):
    _, (problem,) = check_own_equation(f"z = {tex}", given, f"z = {expected}")
    assert problem.code == expected_code and expected_message in problem.message


@pytest.mark.parametrize(
    ("text", "expected_state"),
    [
        ("Covering 90 km in 1 hour is 25 m/s.", "checked"),
        ("It is 25 metres per second on average.", "checked"),
        (r"It is $25\,\mathrm{m/s}$.", "checked"),
        ("It is 25 km/h.", "partly-checked"),
        ("It is 25 m/s^2.", "partly-checked"),
    ],
)
def test_unit_in_the_text_is_compared(text, expected_state):
    assert check_own_equation("v = d/t", 'd = "90 km", t = "1 hour"', 'v = "25 m/s"', text)[0].state == expected_state


def test_own_equation_overrides_the_entry_and_may_use_its_definitions():
    result, _ = check_own_equation("z = w + 1", "a = 2", "z = 7", entry_equations=("z = 0 a", "w = 3a"))
    assert result.state == "checked"


@pytest.mark.parametrize(
    ("language", "text", "expected_state"),
    [
        ("de", "Von 1.600 Meldungen stimmen 1.000, also 0,625.", "checked"),
        ("fr", "Elle vaut 62,5 %, soit $0{,}625$.", "checked"),
        ("de", "Sie ist 0.625.", "checked"),
        ("de", "Sie ist 0,652.", "wrong"),
        ("en", "It is 0,625.", "wrong"),
    ],
)
def test_decimal_comma_follows_the_language(language, text, expected_state):
    assert check_own_equation("", "tp = 1000, fp = 600", "precision = 0.625", text, language)[0].state == expected_state


@pytest.mark.parametrize("unit", ["rpm", "cycles/s", "revolutions_per_minute"])
def test_revolution_unit_is_rejected(unit):
    result, (problem,) = check_own_equation(r"v = 2 \pi r f", f'r = "1 m", f = "60 {unit}"', 'v = "39.48 m/s"')
    assert result.state == "unchecked" and "1 or 2π" in problem.message


@pytest.mark.parametrize("tex", ["0,125 x", "(1 - 0{,}875) x", r"\frac{0,25}{2} \max(0,x)", r"\max(0,1) 0{,}125 x"])
def test_decimal_comma_is_read_in_equations(project, tex):
    records = f"""
        [[entry.example]]
        text = "Aus 4 wird 0,5."
        equation = 'y = {tex}'
        given = {{ x = 4 }}
        expect = {{ y = 0.5 }}
        [[entry.identity]]
        equation = '{tex} = x/8'
        variables = {{ x = "real(0, 5)" }}
    """
    project.write_file("entries.toml", '[site]\nlanguage = "de"\n' + format_entry_toml("a") + records)
    (status,) = api.status(project.root)
    assert [result.state for result in (*status.examples, *status.identities)] == ["checked", "checked"]


@pytest.mark.parametrize(
    ("tex", "given", "expected", "template", "right", "wrong"),
    [
        ("d/t", 'd = "90 km", t = "1 hour"', '"25 m/s"', "90 # in 1 hour is 25 m/s.", "kilometres", "miles"),
        ("m + m", 'm = "70 kg"', '"140 kg"', "A 70-# load, and again, is 140 kg.", "kg", "lb"),
        ("p + p", 'p = "6 USD"', '"12 USD"', "From 6 dollars we get #12.", "$", "£"),
        ("A x", ARRAYS, "[4, 7]", "The image is (#).", "4, 7", "7, 4"),
    ],
)
def test_other_unit_or_order_in_the_text_is_not_checked(tex, given, expected, template, right, wrong):
    texts = (template.replace("#", right), template.replace("#", wrong))
    states = [check_own_equation(f"z = {tex}", given, f"z = {expected}", text)[0].state for text in texts]
    assert states == ["checked", "partly-checked"]


@pytest.mark.parametrize(("tex", "expected_state"), [("e^{-40}", "wrong"), (r"\cos(\pi/2)", "checked")])
def test_small_value_is_not_an_exact_zero(tex, expected_state):
    assert check_own_equation(f"z = {tex}", "", "z = 0")[0].state == expected_state


def test_exponent_of_a_unit_ends_before_a_slash():
    result, _ = check_own_equation("z = x", 'x = "2 N*m^2/kg"', 'z = "2 N*m^2/kg"')
    assert r"\text{N·m}^{2}\text{/kg}" in result.steps[0].tex


def test_labels_may_be_minus_one_and_one():
    given = "labels = [-1, 1, 1, -1], predictions = [1, 1, 1, -1]"
    assert check_toml_example(given, "precision = 0.667")[0].state == "checked"
    assert check_toml_example("labels = [-1, 0, 1], scores = [1, 2, 3]", "roc_auc = 1")[0].state == "unchecked"


@pytest.mark.parametrize(
    ("options", "expect", "has_slider"),
    [("", "log_loss = 0.434", False), ("", "roc_auc = 1", True), (", threshold = 0.5", "recall = 1", True)],
)
def test_slider_is_drawn_only_if_the_result_depends_on_thresholds(options, expect, has_slider):
    result, problems = check_toml_example("labels = [1, 0], scores = [0.7, 0.4]" + options, expect)
    assert (problems, result.sweep is not None) == ((), has_slider)


def test_step_shows_formula_numbers_and_result():
    (step,) = check_own_equation("v = d/t", 'd = "90 km", t = "1 h"', 'v = "25 m/s"')[0].steps
    assert step.tex == r"v = d / t = \left(90\,\text{km}\right) / \left(1\,\text{h}\right) = 25\,\text{m/s}"


def test_wide_fraction_is_broken_into_rows():
    terms = " + ".join(["1000"] * 8)
    rows = break_equation_chain(rf"m = \frac{{{terms}}}{{8}} = 1000").split("\\\\")
    assert len(rows) > 2 and max(row.count("1000") for row in rows) <= 5
    assert break_equation_chain("m = 1 + 2 = 3") == "m = 1 + 2 = 3"


@pytest.mark.parametrize("template", [r"\ln @", "@^2", r"2 \div @", r"@ \left(1 + 2\right)", "3 @"])
def test_wide_fraction_keeps_its_precedence_when_broken_into_rows(template):
    terms = " + ".join(["1000"] * 8)
    tex = template.replace("@", rf"\frac{{{terms}}}{{8}}")
    rows = break_equation_chain(f"z = {tex}")
    assert "\\frac" not in rows
    expected = Evaluator(read_equations([f"z = {tex}"], ()), {}.get).evaluate_name("z")[1]
    one_line = rows.replace(r"\\ &\quad {}", "")
    actual = Evaluator(read_equations([one_line], ()), {}.get).evaluate_name("z")[1]
    assert convert_to_number(actual) == convert_to_number(expected)


@pytest.mark.parametrize(("second_element", "expected_state"), [('"undefined"', "checked"), ("5", "wrong")])
def test_every_element_of_an_undefined_list_is_compared(second_element, expected_state):
    result, _ = check_own_equation("z = (1/x, 1/x)", "x = 0", f'z = ["undefined", {second_element}]', "undefined")
    assert result.state == expected_state


def test_page_shows_an_equation_with_macros_and_without_comments(project):
    lines = 'text = "It is 5."', r"equation = 'd = \dt A, \quad A = 2B % secret'", "expect = { d = 5 }"
    entry = format_entry_toml("m", "[[entry.example]]", *lines, "given = { B = [[1, 0.5], [0.5, 1.5]] }")
    project.write_file("entries.toml", "[macros]\ndt = '\\det'\n" + entry)
    assert "Checked by computation" in project.build_and_read_page("m").text
    assert project.find_output_files_containing("secret") == []


def test_exact_example_imports_neither_mpmath_nor_pint():
    script = (
        "import sys; from encyclopedia.check.examples.verification import *\n"
        r"example = Example('5', {'A': [[2, 1], [1, 3]]}, {'d': 5}, (r'd = \det A',))"
        "\nprint(check_example(example, (), {})[0].state, {'mpmath', 'pint'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "checked set()\n"
