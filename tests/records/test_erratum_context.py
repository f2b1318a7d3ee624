"""An erratum is displayed with the blocks that complete it, while reviews hash only the matched block."""

import pytest
from harness import format_entry_toml

from encyclopedia.read.records.excerpts import select_errata


@pytest.mark.parametrize(
    ("before", "match", "after"),
    [
        ("", "- The lift is above 1.", '\n\n  It is "below 1".\n\n  - Also p. 13.'),
        ("1. Page 12 is wrong.\n\n", "   The lift is below 1.", ""),
        ("", "The lift should read:", "\n\n$$ L = p $$"),
        ("", "The lift is wrong.", "\n\n$$\nL = p\n$$\n\nwhere p is precision."),
        ("", "The lift should read $$", "\nL = p\n$$"),
        ("", "The lift should read:", "\n\n- first\n- second"),
        ("", "The lift should read:", "\n1. first\n\n   more\n2. second"),
        ("", "**The lift should read:**", "\n\n> first\n>\n> second"),
        ("", "The lift is computed by", "\n\n```\nfirst\n\nsecond\n```"),
        ("", "The lift should read:", "\n\n    first"),
        ("", "The lift should read:", "\n\n| a |\n| - |\n| 1 |"),
        ("", "The lift should read:", '\n\n"May be below 1."'),
        ("", "The lift section says:", "\n\n> wrong\n\nIt should read:\n\n> right"),
        ("", "- The lift should read:", "\n\n$$ L = p $$"),
        ("Page 12 should read:\n\n", "> The lift is below 1.", ""),
    ],
)
def test_excerpt_includes_its_context_but_review_text_does_not(before, match, after):
    expected = before + match + after
    (excerpt,) = select_errata(f"# Errata\n\nUnrelated.\n\n{expected}\n\nUnrelated.\n", "lift", "ERRATA.md")
    assert (excerpt.text, excerpt.line, excerpt.end_line) == (expected, 5, 5 + expected.count("\n"))
    assert excerpt.review_text == match.strip()


@pytest.mark.parametrize(
    ("match", "after"),
    [
        ("- The lift should read:", "\n- Another erratum."),
        ("1. The lift should read:", "\n\n2. Another erratum."),
        ("The lift should read:", "\n\n## Another erratum"),
        ("The lift is wrong.", "\n\n- Another erratum."),
        ("The lift is wrong.", "\n\n> Another erratum."),
    ],
)
def test_excerpt_excludes_the_next_erratum(match, after):
    (excerpt,) = select_errata(match + after + "\n", "lift", "ERRATA.md")
    assert (excerpt.text, excerpt.end_line) == (match, 1)


def test_context_omits_comments_and_hidden_content():
    text = "The lift should read:\n\n> a <!-- secret -->\n> %% secret %%\n> b[ secret]{.content-hidden}\n"
    (excerpt,) = select_errata(text, "lift", "ERRATA.md")
    assert (excerpt.text, excerpt.end_line) == ("The lift should read:\n\n> a\n> b", 5)


def test_context_is_added_in_other_formats():
    (excerpt,) = select_errata("The lift should read:\n\n\\[ L = p \\] % secret\n\nUnrelated.\n", "lift", "errata.tex")
    assert excerpt.text == "```\nThe lift should read:\n\n\\[ L = p \\]\n```"
    assert excerpt.review_text == "```\nThe lift should read:\n```"


def test_each_match_in_one_list_item_keeps_its_review_text():
    excerpts = select_errata("- The lift is wrong.\n\n  The lift is 2.\n", "lift", "ERRATA.md")
    assert [(excerpt.line, excerpt.end_line, excerpt.review_text) for excerpt in excerpts] == [
        (1, 3, "- The lift is wrong."),
        (3, 3, "The lift is 2."),
    ]


def test_page_shows_and_counts_matches_in_one_list_item_once(project):
    project.write_file("ERRATA.md", "- The lift is wrong.\n\n  The lift is 2.\n")
    selector = 'errata = [{ repo = "book", file = "ERRATA.md", match = "lift" }]'
    project.write_file("entries.toml", '[repos]\nbook = "."\n' + format_entry_toml("lift", selector))
    section = project.build_and_read_page("lift").sections["Failures and corrections"]
    assert section.count("The lift is wrong.") == section.count("The lift is 2.") == 1
    assert "1 correction is recorded." in project.read_file("site/lift.md")
