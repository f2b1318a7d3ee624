"""The section variables of a theorem, with Lean as the oracle."""

import subprocess

import pytest

from encyclopedia.read.lean.source import parse_theorems

NUMBERS = "variable (a b c : Nat) (hb : b = 0)\n"
TYPES = "variable {α β : Type} [Inhabited α] [i : BEq α] [LawfulBEq α] [Coe α β] (x : α)\n"
WITH_HYPOTHESIS = "variable (a b : Nat) (hb : b = 0)\ninclude hb"
ONLY_A = "variable (a : Nat)"
# The source before the theorem `t`, its signature, and its expected context.
CASES = [
    (NUMBERS, ": 1 = 1", ""),
    (NUMBERS, ": a + c = c", "variable (a c : Nat)"),
    (NUMBERS, ": a.succ = (1 : Nat).succ", ONLY_A),
    (NUMBERS, ": hb = hb", "variable (b : Nat) (hb : b = 0)"),
    (NUMBERS + "include hb", ": a = a", WITH_HYPOTHESIS),
    (
        NUMBERS + 'include hb in\n/-- Text. -/\n@[deprecated Nat.add_comm (since := "2026")] private',
        ": a = a",
        WITH_HYPOTHESIS,
    ),
    (NUMBERS + "include hb in\nopen Nat in\nset_option pp.all true in", ": a = a", WITH_HYPOTHESIS),
    (NUMBERS + "include hb in\ntheorem u : a = a := rfl", ": a = a", ONLY_A),
    (NUMBERS + "include hb in\nexample : a = a := rfl", ": a = a", ONLY_A),
    (NUMBERS + "section S\ninclude hb\nend S", ": a = a", ONLY_A),
    (NUMBERS + "namespace A.B\nvariable (a : Int)\nend A.B", ": a = a", ONLY_A),
    (NUMBERS + "include hb\nomit hb in", ": a = a", ONLY_A),
    (NUMBERS + "include hb\nomit hb in\ntheorem u : a = a := rfl", ": a = a", WITH_HYPOTHESIS),
    (NUMBERS + "include hb\nomit hb\ninclude hb", ": a = a", WITH_HYPOTHESIS),
    (NUMBERS + "variable (a : Int) in", ": a = a", "variable (a : Int)"),
    (NUMBERS + "variable (a : Int) in\ndef d := a", ": a = a", ONLY_A),
    (NUMBERS + "variable {a}", ": a = b", "variable {a : Nat} (b : Nat)"),
    (NUMBERS + "variable ⦃a⦄ {{b}} in", ": a = b", "variable ⦃a b : Nat⦄"),
    (NUMBERS + "variable {a} in\ntheorem u : a = a := rfl", ": a = a", ONLY_A),
    (NUMBERS + "variable (b : Int)", ": hb = hb ∧ b = b", "variable (b : Nat) (hb : b = 0) (b : Int)"),
    (NUMBERS, "(b : Int) {c} (h : c = b) : a = a", ONLY_A),
    (NUMBERS, "(h : a = 0) (a : Int) : a = a", ONLY_A),
    (NUMBERS, "(a : Fin a) : a = a", ONLY_A),
    (NUMBERS, ": ∀ b c : Nat, ∃ hb, b + hb = c + a", ONLY_A),
    (NUMBERS, ": (∀ a : Nat, a = a) ∧ a = a", ONLY_A),
    (NUMBERS, ": ∀ b < a, ∀ (c : Nat), if b = c then b = 0 else c = 0", ONLY_A),
    (NUMBERS, ": (fun ⟨b, c⟩ => b + c : Nat × Nat → Nat) = fun _ => a", ONLY_A),
    (NUMBERS, ": (b : Nat) → Nonempty {c : Nat // c = b + a}", ONLY_A),
    (NUMBERS, ": (a : Nat) = 0", ONLY_A),
    (NUMBERS, ": let b := a; b = b", ONLY_A),
    (NUMBERS, ":\n    let a := a + 1\n    a = a", ONLY_A),
    (NUMBERS, ": (match 1 with | .succ a => a | _ => a) = 0", ONLY_A),
    (NUMBERS, ": (match a with | .succ b => b | c => c) = 0", ONLY_A),
    (NUMBERS, ": ∀ b : Nat, match a with\n    | 0 => b = 0\n    | c + 1 => b = c", ONLY_A),
    (NUMBERS + "def f (b : Nat) := b", ": f (b := a) = 0", ONLY_A),
    (NUMBERS + 'local notation "N" => a + 1', ": N = 1", ONLY_A),
    (TYPES, ": x = x", "variable {α : Type} [Inhabited α] [i : BEq α] [LawfulBEq α] (x : α)"),
    (TYPES, "(y : β) : y = y", "variable {β : Type}"),
    (TYPES, "{α : Type} (y : α) : y = y", ""),
    (TYPES + "omit [Inhabited α] i [LawfulBEq α] in", "(y : β) : x = x", "variable {α β : Type} [Coe α β] (x : α)"),
    ("variable [Inhabited Empty]", ": 1 = 1", "variable [Inhabited Empty]"),
    ("variable (i : Inhabited Empty)\nvariable [i]", ": 1 = 1", "variable [i : Inhabited Empty]"),
    (
        "variable (xs : List Nat) (n m : Nat)\n  (h : n < xs.length) (v : Fin n)",
        ": xs[n] = 0",
        "variable (xs : List Nat) (n : Nat) (h : n < xs.length)\ninclude h",
    ),
]


@pytest.mark.parametrize(("prefix", "signature", "expected"), CASES)
def test_context_has_only_the_variables_that_the_theorem_takes(prefix, signature, expected):
    assert parse_theorems(f"{prefix}\ntheorem t {signature} := sorry")[-1].context == expected


def test_lean_gives_a_theorem_the_same_type_under_its_context_alone(toolchain_directory, tmp_path):
    lines = ["import Lean", "set_option autoImplicit false", "set_option warn.sorry false"]
    for number, (prefix, signature, context) in enumerate(CASES):
        definitions = [line for line in prefix.split("\n") if line.startswith(("def f", "local notation"))]
        lines += [f"namespace Full{number}", prefix, f"theorem t {signature} := sorry", f"end Full{number}"]
        lines += [f"namespace Reduced{number}", context, *(line for line in definitions if "notation" in line)]
        lines += [
            f"open Full{number}" if definitions else "",
            f"theorem t {signature} := sorry",
            f"end Reduced{number}",
        ]
        lines.append(
            f"run_meta do\n  let full ← Lean.getConstInfo ``Full{number}.t\n"
            f"  let reduced ← Lean.getConstInfo ``Reduced{number}.t\n"
            f'  IO.println s!"equal {{← Lean.Meta.isDefEq full.type reduced.type}}"'
        )
    (tmp_path / "Cases.lean").write_text("\n".join(lines), encoding="utf-8")
    result = subprocess.run(["lean", "Cases.lean"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("equal true") == len(CASES), result.stdout


def test_mutual_theorems_share_their_variables():
    source = NUMBERS + "include hb in\nmutual\ntheorem t : a = a := rfl\ntheorem u : 1 = 1 := rfl\nend\n"
    contexts = [theorem.context for theorem in parse_theorems(source + "theorem v : 1 = 1 := rfl")]
    assert contexts == [WITH_HYPOTHESIS, WITH_HYPOTHESIS, ""]


def test_big_operator_binds_its_index_only_in_its_body():
    source = "variable (i j n : Nat)\ntheorem t : ∑ i ∈ range n, i = i := sorry\ntheorem u : ∑ j, j * j = 0 := sorry"
    assert [theorem.context for theorem in parse_theorems(source)] == ["variable (i n : Nat)", ""]


def test_omit_without_a_textual_match_is_shown():
    (theorem,) = parse_theorems("variable {α : Type} [BEq α]\nomit [BEq _] in\ntheorem t (x : α) : x = x := rfl")
    assert theorem.context == "variable {α : Type} [BEq α]\nomit [BEq _]"


def test_no_variable_is_dropped_from_a_long_context():
    declarations = "".join(f"variable (h{number} : {number} = 0)\ninclude h{number}\n" for number in range(300))
    (theorem,) = parse_theorems(f"{declarations}theorem t : False := sorry")
    assert theorem.context.count(" = 0)") == 300
