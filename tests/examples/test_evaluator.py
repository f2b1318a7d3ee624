"""Tests that the TeX evaluator returns the correct value or raises an error."""

import math
from fractions import Fraction
from random import Random

import pytest
from math_core import LatexToMathML

from encyclopedia.expressions.arithmetic import convert_to_number
from encyclopedia.expressions.definitions import read_equations
from encyclopedia.expressions.errors import UnresolvedNameError, UnsupportedExpressionError
from encyclopedia.expressions.evaluator import Evaluator
from encyclopedia.expressions.tex_formatting import format_tree_as_tex

VARIABLES = {"a": Fraction(2), "b": Fraction(3), "tp": Fraction(5), "beta": Fraction(1, 2), "x_1": Fraction(-7)}
VARIABLES |= {"v": (Fraction(1), Fraction(2), Fraction(4))}


def evaluate_z(display):
    """Return the value of the variable z that `display` defines."""
    equations = read_equations([display], VARIABLES)
    if equations.parse_error:
        raise UnsupportedExpressionError(equations.parse_error)
    value = Evaluator(equations, VARIABLES.get).evaluate_name("z")[1]
    return None if value is None else convert_to_number(value)


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"-a^2 + b \cdot -1", -7),
        (r"12 / a / b - 1 - 1", 0),
        (r"2ab^2", 36),
        (r"a^23", 12),
        (r"aTP\,b + \mathrm{TP}\text{tp}", 55),
        (r"\frac12 + \frac ab + \tfrac{1}{3}", "3/2"),
        (r"a(b+1)[a-b]", -8),
        (r"\sqrt{\frac{9}{4}} + \sqrt[3]{-8} + 4^{-1/2}", 0),
        (r"\log_2 8 + \log_{10}(1000) + \lg 0.1", 5),
        (r"\max(1,100) - \min\{a, b, \beta\}", "199/2"),
        (r"\left|x_1\right| + |a-b||x_{1}| + \lfloor \beta \rfloor + \lceil β \rceil", 15),
        (r"b! + \binom{TP}{2} + 50\%", "33/2"),
        (r"1,000 + 1{,}000 + 1\,000.5 % a comment", "3000.5"),
        (r"\sum_{i=1}^{b} i^2 + \prod_i v_i + \sum_{j=2}^3 (v_j - v_{j-1}) + v_3", 29),
        (r"\mathbb{1}[a \leq b] + I(a = b) + \mathbf{1}\{b > a\}", 2),
        (r"\begin{cases} 1 & a > b \\ 2, & \text{if } a = 2 \\ 3 & \text{otherwise} \end{cases}", 2),
        (r"f(b) + f(1), \quad f(t) = at^2", 20),
        (r"w + 1 \quad\text{where}\quad w = a \qquad \text{(by definition)}", 3),
        (r"a \\ &\quad + b", 5),
        (r"a \times \\ \times b", 6),
        (r"a \le 7", 2),
        (r"a \qquad (4)", 2),
        (r"a \quad (a > 0)", 2),
        (r"a \\ &(b + 1)", 8),
        (r"a, \quad \text{for } a = 9", 2),
        (r"a − b × 2 ÷ 4.", "1/2"),
    ],
)
def test_rational_expression_has_an_exact_value(tex, expected):
    result = evaluate_z("z = " + tex)
    assert (result, type(result)) == (Fraction(expected), Fraction)


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\sqrt a", math.sqrt(2)),
        (r"\ln ab + \log a \log b", math.log(6) + math.log(2) * math.log(3)),
        (r"\log(a)b", 3 * math.log(2)),
        (r"\sin^2 a + \cos^2 a", 1),
        (r"be^{-a}\exp(a)\pi", 3 * math.pi),
        (r"(1 + 0.05/365)^{3650}", (1 + 0.05 / 365) ** 3650),
    ],
)
def test_irrational_expression_has_an_approximate_value(tex, expected):
    assert evaluate_z("z = " + tex) == pytest.approx(expected)


@pytest.mark.parametrize("tex", [r"1/(a-2)", r"\sqrt{-a}", r"\log 0", r"0^{-1}", r"\beta!", r"\log_1 2"])
def test_undefined_expression_evaluates_to_none(tex):
    assert evaluate_z("z = " + tex) is None


@pytest.mark.parametrize(
    ("tex", "expected_reason"),
    [
        (r"9^{9^{9^9}}", "too large"),
        (r"10^{-9999}", "too large"),
        (r"1000!", "too large"),
        (r"\binom{10^{30}}{10^{15}}", "too large"),
        (r"\sum_{i=1}^{10^{30}} 1", "too many steps"),
        (r"\frac{1}{" * 500 + "1" + "}" * 500, "nested"),
        ("a" + "^2" * 500, "nested"),
        ("-" * 500 + "1", "nested"),
        ("1+" * 9000 + "1", "longer"),
        ("9" * 5000, "digits"),
        (r"1/2a", "two ways"),
        (r"\log a/b", "two ways"),
        (r"2 3", "side by side"),
        (r"a \pm b", r"\pm"),
        (r"\ln^{-1} a", r"\ln"),
        (r"\max_{0 \le x \le 1} x", r"\max"),
        (r"(a]", "not closed"),
        (r"z + 1", "itself"),
        (r"v + 1", "a list"),
        (r"\sum_{i=1}^4 v_i", "counted from 1"),
        (r"__import__('os')", "does not read"),
    ],
    ids=lambda parameter: parameter[:20],
)
def test_unsupported_expression_raises_an_error(tex, expected_reason):
    with pytest.raises((UnsupportedExpressionError, UnresolvedNameError)) as exception_info:
        evaluate_z("z = " + tex)
    assert expected_reason in str(exception_info.value)


def test_long_definition_chain_raises_an_error():
    chain = ["z = w_0", *(f"w_{{{index}}} = w_{{{index + 1}}}" for index in range(500))]
    with pytest.raises(UnsupportedExpressionError, match="too many steps"):
        Evaluator(read_equations(chain, ()), VARIABLES.get).evaluate_name("z")
    with pytest.raises(UnsupportedExpressionError, match="relations"):
        evaluate_z(", ".join(chain))


@pytest.mark.parametrize(
    "display", [r"0 \le z = a + 1 \le 9", "a + 1 = z", r"w = z = a + 1", r"z \approx 9, z = a + 1"]
)
def test_definition_is_found_at_any_position_in_a_relation(display):
    assert evaluate_z(display) == 3


def generate_expression(random, depth):
    """Return random TeX, its value, and its precedence: 0 for a sum, 1 for a product, 2 for an atom."""
    if depth == 0:
        leaves = [("a", 2), ("b", 3), (r"\mathrm{TP}", 5), (r"\beta ", "1/2"), ("x_{1}", -7), ("4", 4), ("0.25", "1/4")]
        tex, value = random.choice(leaves)
        return tex, Fraction(value), 2

    def generate_operand(min_precedence):
        tex, value, precedence = generate_expression(random, random.randrange(depth))
        bracket_template = random.choice(["({})", r"\left[{}\right]", r"\bigl({}\bigr)"])
        return (tex if precedence >= min_precedence else bracket_template.format(tex)), value

    (sum_tex, sum_value), (product_tex, product_value), (atom_tex, atom_value) = (
        generate_operand(0),
        generate_operand(1),
        generate_operand(2),
    )
    forms = [
        (f"{sum_tex} + {product_tex}", sum_value + product_value, 0),
        (f"{sum_tex}-{product_tex}", sum_value - product_value, 0),
        (f"-{product_tex}", -product_value, 0),
        (rf"{product_tex} \cdot {atom_tex}", product_value * atom_value, 1),
        (f"{atom_tex}({sum_tex})", atom_value * sum_value, 1),
        (f"{atom_tex}^2", atom_value * atom_value, 1),
        (rf"\min({sum_tex}, {product_tex})", min(sum_value, product_value), 2),
        (rf"\sqrt{{({sum_tex})^2}}", abs(sum_value), 2),
    ]
    return random.choice(
        forms + ([(rf"\frac{{{sum_tex}}}{{{product_tex}}}", sum_value / product_value, 2)] if product_value else [])
    )


def test_random_expression_keeps_its_value_after_formatting():
    random = Random(1)
    for _ in range(500):
        tex, expected, _ = generate_expression(random, 4)
        assert evaluate_z("z = " + tex) == expected, tex
        formatted_tex = format_tree_as_tex(read_equations(["z = " + tex], VARIABLES).definitions["z"][0].body)
        assert evaluate_z("z = " + formatted_tex) == expected, formatted_tex
        LatexToMathML().convert_with_local_state(formatted_tex, displaystyle=True)
