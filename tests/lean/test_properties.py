"""Seeded property tests of the Lean source parser. Set LEAN_FUZZ_ROUNDS for a longer run."""

import os
import random

from encyclopedia.read.lean.source import parse_theorems

ROUND_COUNT = int(os.environ.get("LEAN_FUZZ_ROUNDS", "300"))
TOKEN_TEXT = (
    "theorem lemma def instance class axiom macro namespace section mutual end open export in hiding renaming variable "
    "set_option attribute protected priority where with match fun intro have by sorry stop _root_ _root_.a a a.b .a «» "
    '«a.b» « » ( ) [ ] { } ⟨ ⟩ @[ `( ` : := => | , → . \' " s!" r#" "# \\ /- -/ -- #check #exit # 0 τ \x00 \ud800 \r'
)
TOKENS = TOKEN_TEXT.split(" ")
DECOYS = ["theorem ghost : False := sorry", "end", "namespace Ghost", "sorry", "#exit", "'", "(", "«"]


def generate_separator(rng):
    decoy = rng.choice(DECOYS)
    return rng.choice([" ", " ", f' /- {decoy} /- " -/ -/ ', f' -- {decoy} " /-\n    ', "\n    "])


def generate_lean_source(rng):
    """Return random Lean source, and (full name, is incomplete) for each of its theorems."""
    lines, scopes, expected = [], [], []
    for number in range(rng.randrange(1, 25)):
        decoy = rng.choice(DECOYS)
        match rng.randrange(7):
            case 0:
                scopes.append((rng.choice(["namespace", "section"]), rng.choice(["A", "B.C", "«d e»", "α'"])))
                lines.append(" ".join(scopes[-1]))
            case 1 if scopes:
                lines.append(f"end {scopes.pop()[1]}")
            case 2:
                value = rng.choice([f'"{decoy}\\""', f'r#"{decoy}""#', f's!"{{id "{decoy}"}}"', "'\"'", "`(end)"])
                lines.append(f"def d{number} := {value}")
            case _:
                earlier_proofs = [(f"_root_.{name}.symm", is_incomplete) for name, is_incomplete in expected]
                proof, is_incomplete = rng.choice(
                    [("rfl", False), ("by simp", False), ("by sorry", True), *earlier_proofs[-3:]]
                )
                words = [rng.choice(["theorem", "@[simp] private lemma"]), f"t{number}", ":", "1 = 1", ":=", proof]
                lines.append("".join(word + generate_separator(rng) for word in words))
                namespaces = [name for kind, name in scopes if kind == "namespace"]
                expected.append((".".join([*namespaces, f"t{number}"]), is_incomplete))
    return "\n".join(lines), expected


def test_generated_source_parses_to_the_expected_theorems():
    for seed in range(ROUND_COUNT):
        text, expected = generate_lean_source(random.Random(seed))
        assert [(theorem.name, bool(theorem.incomplete_reason)) for theorem in parse_theorems(text)] == expected, text


def test_arbitrary_text_parses_with_correct_line_numbers():
    for seed in range(ROUND_COUNT * 5):
        rng = random.Random(seed)
        tokens = rng.sample(TOKENS, rng.randrange(3, 20))
        text = "".join(rng.choice(tokens) + rng.choice(["", " ", " ", "\n", "\n "]) for _ in range(rng.randrange(60)))
        text = rng.choice(["", "axiom a : P\n", "axiom a : P\ntheorem t : P := by "]) + text
        for theorem in parse_theorems(text):
            assert theorem.statement[:5] in text.split("\n")[theorem.line - 1], text


def test_deep_nesting_is_parsed_without_recursion():
    chain = "".join(f"theorem t{n + 1} : P := t{n}\n" for n in range(2000))
    nested = "/- " * 2000 + "-/ " * 2000 + "(" * 2000 + 's!"{' * 2000 + "sorry" + '}"' * 2000 + ")" * 2000
    assert parse_theorems(f"theorem t0 : P := {nested}\n{chain}")[-1].incomplete_reason == "uses sorry through t1999"
