import pytest

from checkreader.training.evaluation.comparison import differences, sign_test
from checkreader.training.evaluation.outcomes import Outcome, Outcomes


def outcomes(**right_by_field):
    made = Outcomes("model", "amount")
    for name, marks in right_by_field.items():
        made.by_name[name] = [Outcome(None, "1", "1", mark == "+", 1, False, []) for mark in marks]
    return made


@pytest.mark.parametrize(("gained", "lost", "p"), [(5, 0, 1 / 16), (1, 9, 22 / 1024), (4, 4, 1), (5200, 4800, 6.6e-5)])
def test_the_sign_test_is_the_two_sided_binomial(gained, lost, p):
    assert sign_test(gained, lost) == pytest.approx(p, rel=0.01)


def test_only_checks_that_differ_count_and_many_comparisons_raise_the_bar():
    first = outcomes(amount="-" * 9 + "+" * 90, date="-" * 6 + "+", payee="+-", memo="++")
    second = outcomes(amount="+" * 99, date="+" * 7, payee="-+", memo="++")
    found = {
        each.field: (each.first, each.second, each.gained, each.lost, each.is_significant)
        for each in differences(first, second)
    }
    assert found == {"amount": (90, 99, 9, 0, True), "date": (1, 7, 6, 0, False), "payee": (1, 1, 1, 1, False)}
    assert differences(outcomes(date="-" * 6), outcomes(date="+" * 6))[0].is_significant
