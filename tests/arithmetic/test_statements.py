"""A true statement is confirmed, a false one is reported, and text that may mean something else is not reported."""

from random import Random

import pytest

from encyclopedia.check.arithmetic.findings import recompute_statements
from encyclopedia.check.numbers.locales import uses_decimal_comma
from encyclopedia.tex import render_mathml


def list_outcomes(text, *, has_decimal_comma=False):
    return [finding.step.outcome for finding in recompute_statements(text, has_decimal_comma=has_decimal_comma)]


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        ("The score is (9 - 2.5)/1.803 = #.", "3.61", "3.16"),
        ("The chance is 45 over 512, about #.", "0.088", "0.098"),
        ("A weight of 2 x 0.25 + 3 x 2 = # results.", "6.5", "7.5"),
        ("The share is 7/20 = # percent.", "35", "45"),
        ("It keeps 3 of 8, or #%.", "37.5", "47.5"),
        ("So 25% of 80 is #.", "20", "30"),
        ("Seven times 6 is #.", "42", "43"),
        ("We find that 12 divided by 3 plus 1 equals #.", "5", "6"),
        ("It has 11 less 2, which is #, cells.", "9", "8"),
        ("The norm is the square root of 4 + 9 + 36, which is #.", "7", "8"),
        ("It is 3 over root 8, which is #.", "1.061", "2.061"),
        ("It is 2 to the 4.5, about #.", "22.6", "32.6"),
        ("It is 0.31 squared, about #.", "0.096", "0.196"),
        ("It has log2 of 10, about # bits.", "3.32", "5.32"),
        ("The size is 12, which is 3 × #.", "4", "5"),
        ("12² = #", "144", "124"),
        ("2**10 = #", "1,024", "1,042"),
        ("10<sup>3</sup> + 1 = #", "1001", "1002"),
        ("5! = #", "120", "130"),
        ("3/4 ÷ 1/2 = #", "3/2", "3/5"),
        ("1.5 million × 3 = # million", "4.5", "5.5"),
        ("120 × 120 = # × 10^4", "1.44", "2.44"),
        ("2e-3 * 4.00 = #", "0.008", "0.08"),
        ("It costs $1,250 × 12 = $#.", "15,000", "16,000"),
        ("The sum is **3 + 4** = **#**.", "7", "8"),
        ("Steps:\n- 3 + 4 = #\n- done", "7", "8"),
        ("1. 3 + 4 = #", "7", "8"),
        ("> 3 +\n> 4 = #", "7", "8"),
        ("| total | 3 + 4 = # | yes |", "7", "8"),
        (r"$\frac{1}{3}\sqrt{3^2 + 9} \approx #$", "1.41", "1.14"),
        (r"\(\frac12 + \frac13 = \frac#\)", "56", "25"),
        (r"$2\frac12 \cdot 3 = #$", "7.5", "8.5"),
        (r"$4^\frac32 = #$", "8", "6"),
        (r"$\binom{6}{2} = #$", "15", "30"),
        (r"$\log 1000 = #$", "3", "4"),
        (r"$\log_2 32 = #$", "5", "6"),
        (r"$3e^{-2}$, or about #.", "0.41", "0.51"),
        (r"$\left| 2 - 9 \right| \times 1{,}000 = #$", "7{,}000", "8{,}000"),
        ("$$\\begin{aligned} x &= 3 \\cdot 4 \\\\\n &= # \\end{aligned}$$", "12", "13"),
        ("The model's scores 3, 5, and 10 have mean #.", "6", "7"),
        ("They are 0.25, -0.50 and 1.75, which sum to #.", "1.50", "2.50"),
        ("The mean of 3, 5 and 10 is #.", "6", "7"),
        ("The sum of 1.5 and -4 is #.", "-2.5", "-3.5"),
        ("The vector (5, 12) has length #.", "13", "17"),
    ],
)
def test_statement_is_confirmed_or_refuted(template, right, wrong):
    assert list_outcomes(template.replace("#", right)) == ["agrees"]
    assert list_outcomes(template.replace("#", wrong)) == ["wrong"]


@pytest.mark.parametrize(
    "text",
    [
        "3 + 4 is seven.",
        "Seven - 3 = 4.",
        "2 million / 4 = 500,000.",
        "3 × 4 = €12.",
        "£3 * £4 = 12.",
        "2 = the cube root of 8.",
        "3 = root 9.",
        "1 = exp(0).",
        "$|-3| = 3$",
        r"$\sin 0 = 0$",
        r"$\cos(0) = 1$",
        r"$\tanh 1 = 0.76$",
        r"$\lfloor 2.5 \rfloor = 2$",
        r"$\lceil 2.5 \rceil = 3$",
        r"$3.14 \approx \pi$",
    ],
)
def test_statement_is_recomputed_without_another_in_its_paragraph(text):
    assert list_outcomes(text) == ["agrees"]


@pytest.mark.parametrize("text", ["3 + 4 is eight.", "3 × 4 = £13.", r"$\lceil 2.5 \rceil = 2$"])
def test_statement_is_refuted_without_another_in_its_paragraph(text):
    assert list_outcomes(text) == ["wrong"]


def test_rounded_inputs_confirm_only_a_close_result():
    assert list_outcomes("0.33 times 3 = 1.00") == ["rounded"]
    assert list_outcomes("1000 × 1.05^10 = 1682.89") == list_outcomes("0.5 × 6.022 = 3.101") == []
    assert list_outcomes("0.1 + 0.1 = 0.3") == []
    assert list_outcomes("0.1 + 0.1 = 0.4") == ["wrong"]


def test_each_link_of_a_chain_is_a_statement():
    assert list_outcomes("$x = 2 \\cdot 3 + 4 = 6 + 4 = 11$") == ["agrees", "wrong"]


AMBIGUOUS_TEXTS = {
    "fragment": r"""
        x - 2 + 3 = 7 ¶ x² + 2 × 3 = 10 ¶ f(2) + 3 = 9 ¶ $f(2)(3) = 9$ ¶ $a_1 + 2 = 5$ ¶ 3 + 4 = 2x ¶ $x -$ $2 + 3 = 9$
        ¶ 1 + 2 + ... + 9 + 10 = 55 ¶ half of 4 + 6 = 5 ¶ the sine of 60/2 = 0.5 ¶ cos 60 + 1 = 1.5 ¶ `n` + 3 × 2 = 9
        ¶ 2 1/2 + 1 = 3.5 ¶ 1 + 2.5 = 3½ ¶ 3 + 4 = 5 ± 2 ¶ 3 + 4 = 6 to 8 ¶ 2 × 45 = 1 hour + 30 minutes
        ¶ $$x = 1 \\ + 2 + 3 = 6$$ ¶ $$2 + 3 = 1 \\ + 4$$ ¶ $P(1 + 2 = 4)$ ¶ IQR = 26. 86 - 23.13 = 3.73
    """,
    "range, date or label": r"""
        Pages 10-12 = chapter 3 ¶ Years 2020-2024 = 5 ¶ On 3/4/2021 = 63 ¶ 9:45 - 9:15 = 30 ¶ 5-1 = 3 points
        ¶ Week 1 + 2 = 40 hours ¶ 1/2 = 4 cups ¶ recall at 10 = 7/10 ¶ (1) + (2) = 7 ¶ COVID-19 = 3
        ¶ Items 1, 2 and 3 sum to 40. ¶ The tuple (3, 4, 5) has length 3. ¶ The interval (3, 4) has length 1.
    """,
    "other base or structure": r"""
        $3 + 4 = 2 \pmod 5$ ¶ 3 + 4 = 2 (mod 5) ¶ In $\mathbb{Z}_5$, $3 \cdot 4 = 2$. ¶ In octal 7 + 2 = 11.
        ¶ 11 + 1 = 100 ¶ 0x10 = 16 ¶ $12_3 + 1 = 20$ ¶ 255 + 2 = 1 ¶ 7 ^ 2 = 5 ¶ 1 << 2 + 1 = 8 ¶ $(12)(23) = (123)$
        ¶ $\left(\frac{2}{7}\right) = 1$ ¶ $1 - \pi = 0.7$ ¶ $\sin 30 = 0.5$ ¶ $2^35 = 40$
    """,
    "unit or rounding": r"""
        60 × 60 = 1 hour ¶ 4 × 1024 = 4 KiB ¶ 1920 × 1080 = 2 MP ¶ 0.25 × 100 = 25% ¶ 50 - 20% = 40 ¶ 2 × 50 = $1
        ¶ 2.5 + 1.5 = 4 million ¶ 2 + 3 million = 5 million ¶ 7/2 = 3 ¶ 10/3 = 4 ¶ 2/3 = 0.66 ¶ 9.8 × 65 = 640
        ¶ 2^64 ≈ 10^19 ¶ 1/900 ≈ 0 ¶ 100/301 ≈ 1/3 ¶ 1,5 + 1,5 = 3 ¶ 1.500 + 600 = 2.100 ¶ 3·5 + 1·5 = 5·0
    """,
    "informal notation": r"""
        3 + 4 = 7 × 2 = 14 ¶ 1 + 2 over 3 = 1 ¶ 0.85 over 0.80, about 6 percent. ¶ The probability of 1/2 is 0.3.
        ¶ x = 1/2, or 1.5. ¶ $x < 2.01^2$, or $3.9 < x$ ¶ It is 12, which is 3/4 of the total.
        ¶ $$a &= 1 + 2 & &= 4 + 5 \\ &= 3 & &= 9$$ ¶ The sweep gives **1% / 2% / 3% = 20.23 / 20.82 / 20.67**.
    """,
    "other language": r"""
        Die Hälfte von 4 + 6 = 5. ¶ La racine de 9 + 16 = 5. ¶ Angenommen, 2 + 2 = 5. ¶ Supposons que 2 + 2 = 5.
        ¶ Die Aussage 7 · 8 = 54 ist falsch. ¶ Im Oktalsystem ist 7 + 2 = 11. ¶ 2 fois 3 + 4 = 10.
    """,
    "other arithmetic": r"""
        The mediant gives 1/2 + 1/3 = 2/5. ¶ In decibels, 60 + 60 = 63. ¶ In Excel, -3^2 = 9.
        ¶ 0.45 + 0.45 = 1.30 in hours and minutes. ¶ Twice the sum of 2 and 3 is 10.
        ¶ The sum of 2 and 3 is 4 more than 1.
    """,
    "not asserted": r"""
        A student wrote 1/2 + 1/3 = 2/5. ¶
        2 + 2 != 5 ¶ $2 + 2 != 5$ ¶ 2 + 2 <= 5 ¶ $2 + 2 \not= 5$ ¶ It is not true that 2 + 2 = 5. ¶ Suppose 2 + 2 = 5.
        ¶ The slogan "2 + 2 = 5" ¶ We get 3 + 4 = 9. That is a contradiction. ¶ Is 3 + 4 = 9? ¶ `3 + 4 = 9`
    """,
}


@pytest.mark.parametrize("text", [text.strip() for texts in AMBIGUOUS_TEXTS.values() for text in texts.split("¶")])
def test_ambiguous_text_is_not_reported(text):
    assert "wrong" not in list_outcomes(text)


@pytest.mark.parametrize("template", ["1,25 + 1,50 = #,75", "1.500 + 1.250 = #.750", "$1{,}375 \\cdot 2 = #{,}75$"])
def test_decimal_comma_is_read(template):
    assert list_outcomes(template.replace("#", "2"), has_decimal_comma=True) == ["agrees"]
    assert list_outcomes(template.replace("#", "4"), has_decimal_comma=True) == ["wrong"]


def test_decimal_comma_follows_language_and_region():
    languages = ["de", "pt-BR", "en", "de-CH", "es-MX", "zh"]
    assert [language for language in languages if uses_decimal_comma(language)] == ["de", "pt-BR"]


@pytest.mark.parametrize(
    "text",
    ["$9^{9^{9^9}} = 3$", "99999! = 3", "1/0 = 3", "(" * 90 + "1" + ")" * 90 + " = 3", "1 + " * 500 + "1 = 3"],
    ids=["power", "factorial", "undefined", "depth", "length"],
)
def test_statement_beyond_the_limits_is_skipped(text):
    assert list_outcomes(text) == []


@pytest.mark.parametrize(
    ("template", "expected_fragment"),
    [
        (r"$\frac{#}2 = 83.25$", r"\left( 2 \right)"),
        ("the square root of #, about 12.9", "12.9"),
        ("(#)/9 = 18.5", "18.5"),
    ],
)
def test_long_statement_is_broken_into_rows(template, expected_fragment):
    (finding,) = recompute_statements(template.replace("#", " + ".join(["11.1"] * 15)))
    assert finding.step.outcome == "agrees"
    assert finding.step.tex.count("\\\\") >= 2 and expected_fragment in finding.step.tex
    assert render_mathml(finding.step.tex, (), True)[1] is None


def test_random_text_gives_valid_formulas():
    fragments = r"""2 ¶ 3 ¶ 10 ¶ 0 ¶ 0.5 ¶ 1e9 ¶ two ¶ + ¶ - ¶ / ¶ ^ ¶ = ¶ = ¶ ≈ ¶ ( ¶ ) ¶ { ¶ } ¶ $ ¶ % ¶ ! ¶ | ¶ , ¶ .
        ¶ & ¶ \\ ¶ \frac ¶ \sqrt ¶ \log ¶ ² ¶ times ¶ squared ¶ the square root of ¶ , which is ¶ of ¶ sum to ¶ ٣"""
    random, choices, step_count = Random(0), [fragment.strip() for fragment in fragments.split("¶")], 0
    for _ in range(3000):
        text = "".join(random.choice(choices) + random.choice(("", " ")) for _ in range(random.randrange(4)))
        text = random.choice(("{}2 + 3 = 5", "2 {} = 5", "2 + 3 = {} 5", "$2 {} 3 = 6$", "2, 3 {} 5")).format(text)
        for finding in recompute_statements(text):
            step_count += 1
            for tex in filter(None, (finding.step.tex, finding.step.stated_tex)):
                assert render_mathml(tex, (), True)[1] is None, text
    assert step_count > 500
