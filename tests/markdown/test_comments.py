"""Comments are removed from every output."""

import random

import pytest

from encyclopedia.markdown.outline import parse_outline


@pytest.mark.parametrize(
    ("source", "equivalent_source"),
    [
        ("one %%HIDDEN%% two <!-- HIDDEN --> three", "one two three"),
        ("one\n\n%%\n# HIDDEN\n\n[[HIDDEN]] #HIDDEN\n%%\n\ntwo", "one\n\ntwo"),
        ("- one %%HIDDEN\n\n> HIDDEN%%\n- two", "- one\n- two"),
        ("%%\n```\nHIDDEN\n%%\none %%HIDDEN%%", "one"),
        ("<!--\n$$\nHIDDEN -->\none <!-- HIDDEN -->\n$$\nx\n$$", "one\n$$\nx\n$$"),
        ("|a|\n|-|\n%%|HIDDEN|%%\n|b %%HIDDEN|%%|", "|a|\n|-|\n|b|"),
        ("> one\n> %%HIDDEN%%\n> two", "> one\n> two"),
        ('[a]\n\n[a]: b "c%%HIDDEN%%"\n%%[d]: HIDDEN%%', '[a](b "c")'),
        ("# One %%HIDDEN%%\n\n[[a|b%%HIDDEN%%]]", "# One\n\n[[a|b]]"),
        ("<div>\n%%HIDDEN%% one\n</div>", "<div>\none\n</div>"),
        ("``` %%HIDDEN%%\ncode\n```", "```\ncode\n```"),
        ("It is $5 %%HIDDEN, or 4$%%", "It is $5"),
        ("[a](b`c) %%HIDDEN%% `d", "[a](b`c)  `d"),
        ("$$\nx %%HIDDEN%%\n$$", "$$\nx\n$$"),
    ],
)
def test_output_equals_that_of_source_without_comment(render, source, equivalent_source):
    result, expected = render(source), render(equivalent_source)
    assert (result.html, result.markdown, result.problems) == (expected.html, expected.markdown, [])
    assert "HIDDEN" not in result.all_output


@pytest.mark.parametrize(
    "source", ["`%%` kept `%%`", "```\n%% kept\n```", "    <!-- kept", r"\%% kept", "$5\\%%$ kept"]
)
def test_comment_markers_in_code_and_math_are_literal(render, source):
    result = render(source)
    assert "kept" in result.html and result.problems == []


@pytest.mark.parametrize("opener", ["%%", "<!--"])
def test_everything_after_an_unclosed_comment_is_private(render, opener):
    result = render(f"one\n\ntwo {opener} HIDDEN\n\n# HIDDEN")
    assert result.problems == [("unclosed-comment", 3, 5)]
    assert result.plain == "one\ntwo" and "HIDDEN" not in result.all_output


def test_unused_footnote_or_link_definition_is_not_published(render):
    result = render("one\n\n[^a]: HIDDEN [[HIDDEN]]\n\n[b]: HIDDEN")
    assert result.problems == [("unused-footnote", 3, 1)] and "HIDDEN" not in result.all_output


def test_exceeding_comment_pass_limit_removes_remaining_text(render):
    result = render("one\n\n" + "%%\n~~~ HIDDEN\n%%\n\n~~~~\n~~~~\n\n" * 40)
    assert [code for code, _, _ in result.problems] == ["text-limit"] and "HIDDEN" not in result.all_output


def test_random_comments_change_only_source_positions(render):
    rng = random.Random(2)
    blocks = [
        "a b [[p]] c",
        "## a b",
        "- a [[p]]\n- b c",
        "> a b\n> [[p]] c",
        "|a b|c|\n|-|-|\n|[[p]] d|e|",
        "a `b` $c$ d",
    ]
    comment_atoms = [
        "HIDDEN",
        "\n",
        "\n\n",
        "```",
        "$$",
        "$",
        "`",
        "[[HIDDEN]]",
        "# ",
        "> ",
        "- ",
        "|",
        "    ",
        "<div>",
    ]
    for _ in range(400):
        clean_source = "\n\n".join(rng.choices(blocks, k=rng.randint(1, 4)))
        source = clean_source
        space_offsets = [
            offset
            for offset in range(1, len(clean_source))
            if clean_source[offset] == " " and clean_source[offset - 1] in "abc]"
        ]
        for offset in sorted(rng.sample(space_offsets, min(len(space_offsets), 3)), reverse=True):
            comment = rng.choice([" %%{}%%", " <!-- {} -->"]).format("".join(rng.choices(comment_atoms, k=5)))
            source = source[:offset] + comment + source[offset:]
        result = render(source)
        assert (result.html, result.markdown) == (render(clean_source).html, render(clean_source).markdown), source
        assert "HIDDEN" not in result.all_output + repr(parse_outline(source))
        lines = source.split("\n")
        assert all(lines[slot.line - 1][slot.column - 1 :].startswith("[[p]]") for slot in result.compiled.slots)
