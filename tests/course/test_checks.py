"""Comparing answers, and choosing hints."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minilearn.course.checks import WrongAnswerError, expect
from minilearn.course.exercises import exercise_sources, load_tasks
from minilearn.course.marking import mark

ELM = next(source for source in exercise_sources() if source.name == "ex03_elm.py")
TASKS = {task.name: task for task in load_tasks(ELM)}


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (0.1 + 0.2, 0.3),
        ([1, 2], np.array([1.0, 2.0])),
        (np.array([1.0, 2.0]), (1, 2)),
        ([1e-17, 5, np.nan, np.inf], np.array([0, 5, np.nan, np.inf])),
        ({"gene": "+ab", "split": None}, {"split": None, "gene": "+ab"}),
        (np.True_, True),
    ],
)
def test_equal_values_pass_in_any_container(got, expected):
    expect(got, expected)


@pytest.mark.parametrize(
    ("got", "expected", "complaint"),
    [
        (None, 1.0, "`return` missing"),
        (np.ones((3, 1)), np.ones(3), r"shape \(3,\), but got an array of shape \(3, 1\)"),
        (np.ones(2), 1.0, "Expected one number"),
        (np.array([1, 5]), np.array([1, 2]), r"Expected 2 at \[1\], but got 5"),
        (np.nan, 1.0, "got nan"),
        (2e-9, 1e-9, "Expected 1e-09"),
        ("high", 1.0, "Expected numbers"),
        (3.0, (1, 2), "Expected 2 values"),
        ({"a": 1}, {"b": 1}, "keys"),
        (np.ones(2), "+ab", "Expected '.ab'"),
        (0.0, None, "Expected None"),
    ],
)
def test_a_difference_is_put_in_words(got, expected, complaint):
    with pytest.raises(WrongAnswerError, match=complaint):
        expect(got, expected)


@given(st.lists(st.floats(1, 100), min_size=1, max_size=5), st.integers(-30, 30))
def test_the_tolerance_does_not_depend_on_the_unit(values, exponent):
    expected = np.array(values) * 10.0**exponent
    expect(expected * (1 + 1e-9), expected)
    with pytest.raises(WrongAnswerError):
        expect(expected * 1.001, expected)


def test_a_half_right_answer_gets_half_marks_and_one_hint():
    result = mark(TASKS["safe_sigmoid"], lambda z: 1 / (1 + np.exp(-z)))
    assert result.score == 0.5
    assert len(result.hints) == 1 and "overflow" in result.hints[0]


def test_an_answer_may_overwrite_its_arguments():
    def in_place(z):
        z /= 2
        return (1 + np.tanh(z)) / 2

    assert mark(TASKS["safe_sigmoid"], in_place).score == 1


def test_a_solution_that_draws_its_random_numbers_in_another_order_gets_full_marks():
    def biases_first(X_train, y_train, X_new, n_hidden, C, rng):
        b = rng.random(n_hidden)
        W = 2 * rng.random((n_hidden, X_train.shape[1])) - 1

        def hidden(X):
            return 1 / (1 + np.exp(-(X - X_train.mean(0)) / X_train.std(0, ddof=1) @ W.T - b))

        H, centred = hidden(X_train), y_train - y_train.mean()
        beta = np.linalg.inv(H.T @ H + np.eye(n_hidden) / C) @ H.T @ centred
        return hidden(X_new) @ beta + y_train.mean()

    assert [mark(TASKS["elm_predict"], biases_first, seed).score for seed in range(5)] == [1] * 5
