"""Tests that an example is checked only if each number in its text is accounted for."""

import pytest
from examples.helpers import check_toml_example

from encyclopedia.check.examples.verification import check_example
from encyclopedia.model.entry import Example

COUNTS = "tp = 9, fp = 3, fn = 6"
SCORES = "labels = [1,0,1,1,0,0], scores = [0.9,0.8,0.7,0.6,0.4,0.2], threshold = 0.5"
RANKING = "ranking = [1,0,1,1,0,0,0]"


def check_precision(text, given=COUNTS):
    return check_toml_example(given, "precision = 0.75", text)


@pytest.mark.parametrize(
    "text",
    [
        "Of 12 alerts, 9 are real, and 6 of 15 faults go unseen: precision 75%, recall 0.6.",
        "Nine of twelve are real, so precision is three quarters.",
        "Precision = 9/12 = 0.75, and $F_1 = 0.67$.",
        "Precision is 9/(9 + 3) = 0.75.",
        "It has 75% precision and 60% recall, with 3 false positives.",
        "Precision and recall are 0.75 and 0.6.",
        "Precision is 0.75, and [[recall]] reaches 0.6. See section 4.2 for the one exception.",
        "Precision is 0.75. <!-- 40 alerts, recall 0.99 --> %% 41 %%",
    ],
)
def test_text_with_only_derived_numbers_is_checked(text):
    result, problems = check_precision(text)
    assert (result.state, result.remarks, problems) == ("checked", (), ())


@pytest.mark.parametrize(
    ("text", "unchecked_number"),
    [
        ("Of 40 alerts, 9 are real: precision is 75%.", "40"),
        ("Of forty alerts, 9 are real: precision is 75%.", "forty"),
        ("Of 120 alerts, 90 are real: precision is 75%.", "120"),
        ("Dozens of alerts give precision 0.75.", "Dozens"),
        ("The top-5 alerts give precision 0.75.", "top-5"),
        ("Precision is 0.75, and the fourth alert is real.", "fourth"),
        ("Precision is 0.75, and 12% of days have an alert.", "12%"),
        ("Precision is 0.75, and 0.6 of days have an alert.", "0.6"),
        ("Precision is 0.75, and accuracy is 0.75.", "0.75"),
        ("Precision is 0.75, and recall rises to 75%.", "75%"),
        ("Precision and recall are 0.6 and 0.75.", "0.6"),
        ("At threshold 9, precision is 0.75.", "9"),
    ],
)
def test_unaccounted_number_is_named_in_a_remark(text, unchecked_number):
    result, problems = check_precision(text)
    assert (result.state, problems) == ("partly-checked", ())
    assert result.remarks[0].startswith("Checked: precision")
    assert result.remarks[1].startswith(f"Not checked: “{unchecked_number}”")


@pytest.mark.parametrize(
    "text",
    [
        "Of 12 alerts, 9 are real, and 6 faults go unseen: precision 75%, recall 0.99.",
        "Precision is 0.75 and recall is 0.7.",
        "Precision is 0.75. Its recall is 99%.",
        "Precision is 0.75, for a **recall** of 0.75.",
        "Precision is 0.75, so the F1 score is 0.9.",
        r"Precision is 0.75; $\mathrm{Recall} = 0.9$.",
        "Precision is 0.75 (sensitivity 9/10).",
        "It flags 12: 75% precision, 90% recall.",
        "Precision is 0.75, and FN = 7.",
        "Three quarters of 12 alerts are real, so precision is 0.95.",
    ],
)
def test_wrong_value_adjacent_to_a_name_is_an_error(text):
    result, (problem,) = check_precision(text)
    assert (result.state, problem.code, problem.location.key_path) == ("wrong", "wrong-example", ("text",))
    assert result.remarks == (f"Wrong: {problem.message}.",)


def test_threshold_is_not_matched_as_the_expected_value():
    text = "At threshold 0.5, 190 of 200 alerts are real: precision is 0.95."
    (problem,) = check_toml_example("tp = 1, fp = 1", "precision = 0.5", text)[1]
    assert problem.message == "the text gives precision as 0.95, but it computes to 0.5"


@pytest.mark.parametrize("given", [COUNTS, SCORES])
@pytest.mark.parametrize(
    "suffix",
    [
        ", and recall rises from 0.6 to 0.8.",
        ", and precision at 5 is 0.33.",
        ", and recall at 0.35 is higher.",
        ", and the recall threshold is 0.35.",
        ". At threshold 0.7, recall is 0.33.",
        ". At 0.7, recall is 0.33.",
        "; at 0.7, recall is 0.33.",
        ", but a cut at 0.7 gives recall 0.33.",
        "; at 0.7, precision is 0.44 and recall 0.33.",
        ". Raise the threshold. Recall is 0.33.",
        ". Tomorrow's model differs. Its recall is 0.33.",
        ". On the training set, recall is 0.33.",
        "; on the training set, recall is 0.33.",
        ", and on Mondays, recall is 0.33.",
        ", and recall is 0.33 on the training set.",
        ", and a rival's recall is 0.33.",
        ", and if 12 more are missed, recall is 0.33.",
        ", and a recall of 0.33 would be useless.",
        ", and recall is at least 0.33.",
        ", and recall is about 0.55.",
        ", and recall is 0.33, 0.44 or 0.55.",
        ", and recall is 0.33 to 0.99.",
        ", and recall is 0.33 ± 0.3.",
        ", and the mean of precision and recall is 0.33.",
        ", and 1 - recall = 0.33.",
        ", and F1 is 0.33 lower.",
        ", and recall is 0,33.",
        ", and precision is 0.33, we thought.",
        ". The goal: recall 0.33.",
        ". Model B: recall 0.33.",
    ],
)
def test_ambiguous_value_is_partly_checked_without_an_error(given, suffix):
    result, problems = check_precision("Precision is 0.75" + suffix, given)
    assert (result.state, problems) == ("partly-checked", ())


@pytest.mark.parametrize(
    ("text", "expected_state"),
    [
        ("Precision at 4 is 0.75, and precision at 5 is 0.6.", "checked"),
        ("P@4 is 0.75: the top-4 of seven results hold 3 hits, one of them third.", "partly-checked"),
        ("P@4 is 0.75: the top-4 of seven results hold 3 hits, the last in fourth place.", "checked"),
        ("P@4 is 0.75, and the last hit is in fifth place.", "partly-checked"),
        ("Precision at 4 is 0.75, and precision at 5 is 0.75.", "wrong"),
        ("Precision at 4 is 0.75, and P@5 = 0.9.", "wrong"),
    ],
)
def test_cutoff_is_part_of_the_name(text, expected_state):
    assert check_toml_example(RANKING, "precision_at_4 = 0.75", text)[0].state == expected_state


@pytest.mark.parametrize(
    ("text", "expected_state"),
    [
        ("At r = 0.6, D is 0.64.", "checked"),
        ("At r = 0.64, D = 0.6.", "partly-checked"),
        ("It is 0.64, so D = 0.9.", "wrong"),
        ("At 0.7 it is 0.64.", "partly-checked"),
    ],
)
def test_entry_equation_variables_are_matched_by_name(text, expected_state):
    assert check_toml_example("r = 0.6", "D = 0.64", text, equation="D = 1 - r^2")[0].state == expected_state


@pytest.mark.parametrize(
    "comment", ["<!-- was 0.75 -->", "%% was 0.75 %%", "<!-- was 0.75", "\n\n$$\nx % was 0.75\n$$"]
)
def test_comment_is_excluded_from_values_and_remarks(comment):
    result, (problem,) = check_precision(f"Precision is 0.99. {comment}")
    assert (result.state, problem.code) == ("wrong", "example-not-in-text")
    result, _ = check_precision(f"Precision is 0.75 on 40 days. {comment.replace('0.75', '77123')}")
    assert result.state == "partly-checked" and "77123" not in repr(result)


@pytest.mark.parametrize(
    ("equations", "expected_state"),
    [(("D = 1 - r^2", "D = r"), "checked"), (("D = 1 - q", "q = r^2"), "checked"), (("x = r", "D = r"), "wrong")],
)
def test_equation_under_see_also_supplies_only_missing_names(equations, expected_state):
    example = Example("It is 0.64.", {"r": 0.6}, {"D": 0.64})
    assert check_example(example, equations, {}, (1,))[0].state == expected_state
    assert check_example(example, equations[::-1], {}, (0,))[0].state == expected_state
