"""Tests of identities and derivations."""

import re
import tomllib
from pathlib import Path

import pytest
from harness import format_entry_toml

from encyclopedia.check.identities.verification import check_identity

REALS = {"a": "real(-3, 3)", "b": "real(-3, 3)", "x": "real(-3, 3)"}
POSITIVE = {"a": "real(0, 5)", "b": "real(0, 5)"}
MATRICES = {"A": "matrix(2, 2)", "B": "matrix(2, 2)", "x": "vector(2)", "y": "vector(2)"}
GEOMETRIC = {"r": "real(0, 1)", "n": "integer(0, 20)"}


def list_codes(tex, variables, *other_displays):
    """Return the state of an identity and the codes of its problems."""
    result, problems = check_identity(tex, variables, other_displays)
    return result.state, [problem.code for problem in problems]


@pytest.mark.parametrize(
    ("template", "right", "wrong", "variables"),
    [
        (r"\sum_{k=0}^n r^k = \frac{1 - r^{@}}{1 - r}", "n+1", "n", GEOMETRIC),
        (r"\sum_{t=0}^\infty r^t = \frac{@}{1 - r}", "1", "r", {"r": "real(0, 1)"}),
        (r"\sqrt{ab} @ \frac{a+b}{2}", r"\le", "<", POSITIVE),
        (r"\sqrt{x^2} = @", "|x|", "x", REALS),
        (r"\sqrt{x^2} = x, \quad x @ 0", r"\ge", "<", REALS),
        (r"|x| = x \quad (x @ 0)", ">", r"\ne", REALS),
        (r"|x| = -x \text{ for } x @ 0", "<", ">", REALS),
        (r"ab = @", "ba", "a", REALS),
        (r"\Phi(x) = 1 - \Phi(@)", "-x", "x", REALS),
        (r"\bar{x} = \frac{1}{@} \sum_i x_i", "n", "n+1", {"x": "vector(m)", "m": "integer(1, 5)"}),
        (r"AB = @", r"(B^T A^T)^T", "BA", MATRICES),
        (r"A A^{-1} - @ = 0", "I", "A", MATRICES),
        (r"\det(A@B) = \det A @ \det B", " ", "+", MATRICES),
        (r"|x \cdot y| @ \|x\| \|y\|", r"\le", r"\ge", MATRICES),
        (r"\operatorname{tr} S = \sum_i l_i^{@}, \quad l = \operatorname{eig}(S)", "1", "2", {"S": "symmetric(2)"}),
        (r"0 \le -\sum_i p_i \ln p_i \le \ln @", "4", "3", {"p": "probabilities(4)"}),
        (r"\sum_i \max(x_i, 0) = \sum_{x_i @ 0} x_i", ">", "<", MATRICES),
        (r"S = (a+b)^2 = a^2 + @ab + b^2", "2", "3", REALS),
        (r"f'(x) = @ x^2, \text{ where } f(x) = x^3", "3", "2", REALS),
        (r"a + a &= 2a & b + b &= @ b", "2", "3", REALS),
        (r"2(a+b) &= 2a + 2b && \text{(by distribution)} \\ &\overset{(i)}{=} 2b + @a", "2", "3", REALS),
        (r"\gcd(n, @) = 1", "151", "149", {"n": "integer(1, 150)"}),
        (r"\pi = @ \arctan 1", "4", "3", {}),
    ],
)
def test_true_identity_is_checked_and_false_one_is_wrong(template, right, wrong, variables):
    assert list_codes(template.replace("@", right), variables) == ("checked", [])
    assert list_codes(template.replace("@", wrong), variables) == ("wrong", ["wrong-identity"])


@pytest.mark.parametrize(
    ("tex", "domain"),
    [
        (r"(1 + e^{-x}) - 1 = e^{-x}", "real(0, 5000)"),
        (r"\cosh^2 x - \sinh^2 x = 1", "real(-900, 900)"),
        (r"\lfloor \sqrt{x}^2 \rfloor = x", "integer(0, 100)"),
        (r"\sin(\pi x) = 0", "integer(-50, 50)"),
        (r"\tan(\pi x) \cos(\pi x) = \sin(\pi x)", "real(0, 1)"),
        (r"1 < 1 + e^{-x}", "real(0, 5000)"),
        (r"\sqrt{x + 1} - \sqrt{x} = \frac{1}{\sqrt{x + 1} + \sqrt{x}}", "real(0, 1e90)"),
        (r"\arccos(\cos^2 x + \sin^2 x) = 0", "real(0, 1)"),
    ],
)
def test_rounding_error_causes_no_problem(tex, domain):
    assert check_identity(tex, {"x": domain})[1] == ()


def test_tiny_true_difference_is_found():
    assert list_codes(r"e^x = e^x + 10^{-40}", REALS) == ("wrong", ["wrong-identity"])


@pytest.mark.parametrize(
    ("tex", "expected_reason"),
    [
        (r"\log 2^x = x", "no base"),
        (r"\ln(1 + x^2)^3 = 3 \ln(1 + x^2)", "exponent"),
        (r"\frac{d}{dx} x^2 + 3x = 2x + 3", "one term"),
        (r"a^2 + ab = a \text{ where } a + b = 1", "may be a condition"),
        (r"x \ln 2 = 0.693 x", "rounded constant"),
        (r"\sin x \approx x", "exact relation"),
        (r"x^2 = 4 \implies |x| = 2", "logic"),
        (r"|a| = a \text{ or } |a| = -a", "logic"),
        (r"a \equiv a + 3 \equiv a + 6 \pmod 3", "logic"),
        (r"\lfloor x \rfloor = x, \quad x \in \mathbb{Z}", "condition"),
        (r"\lfloor x \rfloor = x, \quad x = 0, 1, 2, \ldots", "condition"),
        (r"a + q = q + a", '"q" has no value'),
        (r"a^T = a", '"T" has no value'),
        (r"\oint x = 0", r"\oint"),
        (r"y = x^2", "no relation"),
        (r"\frac{1}{x - x} = 1", "only 0 of"),
        (r"\sum_{k=1}^\infty \frac{1}{k} = 1", "diverge"),
        ("", "no relation"),
    ],
)
def test_ambiguous_or_unsupported_identity_gets_no_verdict(tex, expected_reason):
    result, (problem,) = check_identity(tex, REALS)
    assert (result.state, problem.code) == ("unchecked", "unchecked-identity") and expected_reason in result.detail


def test_problem_names_the_step_and_a_small_counterexample():
    _, (problem,) = check_identity(r"(a+b)^2 = (b+a)^2 \le a^2 + b^2", POSITIVE)
    assert problem.message == "step 2 (≤) is false: at a = 1, b = 1, the left side is 4 and the right side is 2"


def test_chain_with_an_unreadable_step_is_partly_checked():
    assert list_codes(r"a + a = 2a = \oint a", REALS) == ("partly-checked", ["unchecked-identity"])


def test_untested_equality_makes_the_identity_partly_checked():
    assert list_codes(r"a + a = 2a \\ x = x + 1", REALS) == ("partly-checked", [])
    assert list_codes(r"a + a = 2a, \quad a = 0, 1, \dots", REALS) == ("checked", [])


def test_subject_that_the_entry_defines_is_compared_with_its_definition():
    assert list_codes("F = 2a", REALS, "F = a + a") == ("checked", [])
    assert list_codes("F = 3a", REALS, "F = a + a") == ("wrong", ["wrong-identity"])


@pytest.mark.parametrize(
    "domain", ["reel(0, 1)", "real(1)", "real(2, 1)", "integer(0, 0.5)", "vector(99)", "vector(k)", "integer(0, 1e400)"]
)
def test_invalid_domain_is_an_error(domain):
    _, (problem,) = check_identity("x = x", {"x": domain})
    assert (problem.code, problem.location.key_path) == ("bad-identity", ("variables", "x"))


def test_page_status_and_review_cover_an_identity(project):
    lines = "[[entry.identity]]", "equation = 'x + x = 2x'", 'variables = { x = "integer(1, 30)" }'
    project.write_file("entries.toml", format_entry_toml("m", *lines))
    page_text = project.build_and_read_page("m").text
    assert "tested on 30 inputs" in page_text and "proved" not in page_text.lower()
    project.run_command("review", "m", "--by", "Reviewer")
    assert project.get_page_status("m")["identities"] == [{"state": "checked"}]
    project.replace_in_file("entries.toml", "2x", "3x")
    status = project.get_page_status("m")
    assert (status["state"], status["review"], status["identities"]) == ("error", "changed", [{"state": "wrong"}])


def test_edit_to_the_book_is_tested_again(project):
    book_text = "# Sums\n\n$$\nx + x = 2x \\tag{1.1}\n$$\n"
    project.write_file("book/one.md", book_text)
    lines = "[[entry.identity]]", 'equations = "1.1"', 'variables = { x = "real(0, 9)" }'
    settings = '[repos]\nbook = "book"\n[book]\nrepo = "book"\ntitle = "Sums"\nchapters = ["*.md"]\n'
    project.write_file("entries.toml", settings + format_entry_toml("m", *lines))
    project.run_command("review", "m", "--by", "Reviewer")
    assert project.collect_diagnostic_codes() == []
    project.replace_in_file("book/one.md", "2x", "3x")
    assert sorted(project.collect_diagnostic_codes()) == ["review-suspect", "wrong-identity"]
    project.replace_in_file("book/one.md", "1.1", "1.2")
    assert "unknown-equation" in project.collect_diagnostic_codes()


def test_every_identity_in_the_manual_is_checked():
    manual = (Path(__file__).parents[2] / "docs" / "identities.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    tables = [table for block in blocks for table in tomllib.loads("[[entry]]\n" + block)["entry"][0]["identity"]]
    outcomes = [list_codes(table["equation"], table["variables"]) for table in tables if "equation" in table]
    assert outcomes and all(outcome == ("checked", []) for outcome in outcomes)


@pytest.mark.parametrize("tex", [r"\ln x^2 = 2 \ln x", r"\sqrt{ab} = \sqrt{a} \sqrt{b}"])
def test_sides_with_different_domains_are_partly_checked(tex):
    result, problems = check_identity(tex, REALS)
    assert (result.state, problems) == ("partly-checked", ())
    assert "the other side has a value, as at a = " in result.detail
    assert list_codes(tex, dict.fromkeys(REALS, "real(0, 5)")) == ("checked", [])


def test_angles_of_an_identity_are_in_radians():
    assert list_codes(r"\sin x \le x/2", {"x": "real(0, 1)"}) == ("wrong", ["wrong-identity"])


def test_bound_may_be_a_multiple_of_pi():
    tex = r"\sin^{-1}(\sin x) = x"
    assert list_codes(tex, {"x": "real(-pi/2, pi/2)"}) == ("checked", [])
    assert list_codes(tex, {"x": "real(0, 2pi/3)"}) == ("wrong", ["wrong-identity"])
