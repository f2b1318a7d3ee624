"""Fuzz tests: for any TeX and TOML values, the checks return problems and valid TeX, and never raise."""

import datetime
from decimal import Decimal
from random import Random

import msgspec
from math_core import LatexToMathML

from encyclopedia.check.examples.equations import check_equations
from encyclopedia.check.examples.verification import check_example
from encyclopedia.check.metric_catalog import catalog
from encyclopedia.model.entry import Example
from encyclopedia.model.example_results import ExampleResult

TEX_TOKENS = r"""
a b z v v_i TP FP i 0 1 2 99 0.5 . , + - - * / ^ _ = = < ! ' @ | & # $ % ~ ( ) ( ) [ ] { } { } \{ \} \\ \ \frac
\sqrt \log \ln \exp \min \sum \prod \sum_i \binom \hat \bar \pi \Delta \Alpha \% \cdot \left \right \quad
\text{if} \text{ \tag \mathrm{TP} \text{<b>} \begin{cases} \end{cases} \begin{aligned} \lfloor \rfloor \boxed
\approx f(a) f(t)= β é ² ٣ 数 ^{99}
""".split()  # noqa: SIM905
FORMULAS = [
    r"z = \frac { a ^ 2 + b } { \sqrt { a } - 1 } , \quad f(t)= \log _ 2 ( t )",
    r"z = \sum _ { i = 1 } ^ { 2 } v_i \hat a _ { b } + \max ( a , | b | ) !",
    r"z = \begin{cases} \binom a b & a < b \\ 1 [ a = b ] & \text{otherwise} \end{cases}",
    r"z = \frac { TP } { TP + FP }",
]
EDGE_CASE_VALUES = [
    *(0, 1, 2, 3, -1, 10**18, 10**99, 10**5000, True, "", "a", "1/0", "2/3", "5%", "1e999", "undefined", "macro"),
    *map(Decimal, ["nan", "inf", "-inf", "-0.0", "0.5", "0.99", "1e100", "1e-100", "1e999999999", "0e-999999999"]),
    *("per-class", "xywh", "{\\", float("nan"), datetime.date(2027, 1, 2), datetime.time(1), [], {}, [[]]),
]
INPUT_TABLES = [
    {"tp": 3, "fp": 1, "fn": 2, "tn": 4, "beta": 2},
    {"tpr": "0.9", "fpr": "0.1", "prevalence": "0.2", "n": 10},
    {"labels": [1, 0, 1], "scores": ["0.9", "0.5", "0.5"], "threshold": "0.5", "k": 2},
    {"labels": [1, 0, 2], "predictions": [1, 1, 2], "average": "weighted"},
    {"labels": [[1, 0], [0, 1]], "predictions": [[1, 1], [0, 0]], "average": "per-class"},
    {"matrix": [[1, 2], [3, 4]], "classes": ["a", "b"]},
    {"ranking": [1, 0, 2], "k": 2, "relevant": 2},
    {"ranking": ["a", "b"], "relevant": {"a": 1}, "fraction": "0.5"},
    {"boxes": [[0, 0, 2, 2], [1, 1, 3, 3]]},
    {"truths": [[0, 0, 2, 2]], "detections": [{"box": [0, 0, 2, 1], "score": 1}]},
    {"a": 2, "b": 3, "v": [1, 2], "tp": 1, "fp": 1},
]


def generate_mutated_tex(random):
    tokens = random.choice(FORMULAS).split()
    for _ in range(random.randint(0, 4)):
        index = random.randrange(len(tokens) + 1)
        tokens[index : index + random.randint(0, 2)] = random.choices(TEX_TOKENS, k=random.randint(0, 3))
    return " ".join(tokens)


def mutate_value(random, value):
    if isinstance(value, dict) and value and random.random() < 0.9:
        key = random.choice(list(value))
        return value | {key: mutate_value(random, value[key])}
    if isinstance(value, list) and value and random.random() < 0.7:
        index = random.randrange(len(value))
        return [*value[:index], mutate_value(random, value[index]), *value[index + 1 :]]
    return random.choice(EDGE_CASE_VALUES)


def check_random_example(random):
    given = random.choice(INPUT_TABLES + INPUT_TABLES[-1:] * 4) | random.choice(INPUT_TABLES + [{}] * 40)
    for _ in range(random.randint(0, 2)):
        key = random.choice([*given] * 6 + [*catalog.INPUT_KEYS, *TEX_TOKENS[::9], ""])
        given = given | {key: mutate_value(random, given.get(key))}
    names = [*random.sample(list(catalog.METRIC_FUNCTIONS), 12), "z", "macro_f1", "ndcg@2", random.choice(TEX_TOKENS)]
    expect = {name: random.choice(EDGE_CASE_VALUES + [1] * 30) for name in names}
    result, problems = check_example(
        Example("It is 1.", given, expect), (generate_mutated_tex(random),), {"a": "recall"}
    )
    assert msgspec.json.decode(msgspec.json.encode(result), type=ExampleResult) == result
    assert problems or result.state == "checked"
    for step in result.steps:
        LatexToMathML().convert_with_local_state(step.tex, displaystyle=True)
    return result


def check_random_symbols(random):
    symbols = {
        "z": random.choice(list(catalog.METRIC_FUNCTIONS)),
        random.choice(TEX_TOKENS): random.choice(catalog.INPUT_KEYS),
    }
    results = check_equations((generate_mutated_tex(random),), symbols | {"a": "tp", "b": "fp"})
    checks, problems, (display,) = results.symbols, results.problems, results.displays
    assert display.detail.endswith(".") and (display.state != "wrong" or problems)
    assert problems or all(check.state == "checked" for check in checks)
    for check in checks:
        LatexToMathML().convert_with_local_state(check.symbol_tex, displaystyle=False)
    return checks


def test_random_examples_never_raise():
    steps = [step for seed in range(400) for step in check_random_example(Random(seed)).steps]
    assert {step.by for step in steps} == {"metrics", "equation"}


def test_random_equations_never_raise():
    assert {check.state for seed in range(300) for check in check_random_symbols(Random(seed))} >= {
        "wrong",
        "unchecked",
    }
