"""Slugs, list addresses and Markdown escaping."""

import random

import pytest

from encyclopedia.markdown import escaping
from encyclopedia.markdown.anchors import assign_list_addresses, create_github_slug, create_slug


@pytest.mark.parametrize(
    ("text", "expected_slug", "expected_github_slug"),
    [
        ("Step 2: Don't stop", "step-2-dont-stop", "step-2-dont-stop"),
        ("C++", "c-plus-plus", "c"),
        ("ε-net", "ε-net", "ε-net"),
        ("A & B", "a-and-b", "a--b"),
        ("Crame\u0301r", "cramér", "crame\u0301r"),
        ("परिशुद्धता 精度", "परिशुद्धता-精度", "परिशुद्धता-精度"),
        ("?!", "section", ""),
    ],
)
def test_heading_text_converts_to_slugs(text, expected_slug, expected_github_slug):
    assert (create_slug(text), create_github_slug(text)) == (expected_slug, expected_github_slug)


@pytest.mark.parametrize("title", ["C++ and C# (2nd ed.)", "snake_case, R&D", "p < 0.05", "F-score: 1.5%", "-1 or +1"])
def test_ordinary_title_is_not_escaped(title):
    assert escaping.escape_markdown(title) == title


def test_escaped_text_round_trips(render):
    rng = random.Random(8)
    atoms = [*"\\`*_[]()<>#|$~=%&;!^-+. a1", "&amp;", "<b>", "[[", "%%", "==", "1."]
    for _ in range(1500):
        text = " ".join("".join(rng.choices(atoms, k=rng.randint(1, 6))).split()) or "a"
        for template in ("{}", "- {}", "## {}", "[{}](https://a.org)", "|{}|\n|-|"):
            assert render(template.format(escaping.escape_markdown(text))).plain == text, (template, text)
        assert render(escaping.format_code_span(text), mode="field").plain == text


@pytest.mark.parametrize(
    ("tag", "name"), [("AUX", "aux_"), ("com1", "com1_"), ("lpt²", "lpt²_"), ("comp", "comp"), ("coma", "coma")]
)
def test_list_address_avoids_windows_device_names(tag, name):
    assert assign_list_addresses("tag", [tag]) == {tag: f"special/tag/{name}"}
