"""The fast paths give the same output as the general parser."""

import random

import pytest

from encyclopedia.markdown import fast_paths


@pytest.mark.parametrize(
    ("recognizer", "arguments"),
    [
        (fast_paths.is_plain_text_line, ["a"]),
        (fast_paths.is_single_line_paragraph, ["a", "#"]),
        (fast_paths.match_simple_list, ["- a", 0]),
        (fast_paths.is_plain_inline_text, ["a"]),
        (fast_paths.match_single_link, ["[[a|b]]"]),
    ],
)
def test_switch_disables_recognizer_only_inside_its_block(recognizer, arguments):
    with fast_paths.disable_fast_paths():
        assert not recognizer(*arguments)
    assert recognizer(*arguments)


def test_fast_paths_match_general_parser(render):
    rng = random.Random(5)
    atoms = ["a", "1", ".", " ", "b c", "[[a/b|C d]]", "[e_](f.md)", "[e](f.md)", "[g]: h", "$x$", "**b**", "|", " ^i"]
    atoms += ["\n- ", "\n- ", "\n* ", "\n", "\n\n", "\n  ", "\n-", "\n=", "$$", "`", "\n|-|\n"]
    sources = [(rng.choice(["", "- "]) + "".join(rng.choices(atoms, k=rng.randint(1, 7)))) for _ in range(1500)]
    actual = [render(source, mode=mode).all_output for source in sources for mode in ("article", "field")]
    with fast_paths.disable_fast_paths():
        expected = [render(source, mode=mode).all_output for source in sources for mode in ("article", "field")]
    assert actual == expected
