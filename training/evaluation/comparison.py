"""How two models differ on the same checks, and which differences are more than chance."""

from collections.abc import Callable

from pydantic import BaseModel

from checkreader.training.evaluation.outcomes import Outcome, Outcomes

HEADINGS = ("field", "count of", "first", "second", "gained", "lost", "p", "more than chance")
NO_DIFFERENCE = "The two models are right on the same checks, and accept the same."
_COUNTS: dict[str, Callable[[Outcome], bool]] = {
    "right": lambda each: each.right,
    "accepted and right": lambda each: each.accepted and each.right,
    "accepted and wrong": lambda each: each.accepted and not each.right,
}
_LEVEL = 0.05


class Difference(BaseModel):
    field: str
    count_of: str
    first: int
    second: int
    gained: int  # checks that count for the second model alone
    lost: int
    p_value: float
    is_significant: bool = False

    def row(self) -> tuple[str, ...]:
        counts = map(str, (self.first, self.second, self.gained, self.lost))
        return self.field, self.count_of, *counts, f"{self.p_value:.3f}", "yes" if self.is_significant else "no"


def differences(first: Outcomes, second: Outcomes) -> list[Difference]:
    """Returns each count on which some check differs. Holm's correction allows for their number."""
    found = []
    for name, ours in first.by_name.items():
        for title, counts in _COUNTS.items():
            pairs = [(counts(one), counts(other)) for one, other in zip(ours, second.by_name[name], strict=True)]
            both, gained, lost = map(pairs.count, [(True, True), (False, True), (True, False)])
            if gained or lost:
                totals = {"first": both + lost, "second": both + gained, "p_value": sign_test(gained, lost)}
                found.append(
                    Difference.model_validate(
                        {"field": name, "count_of": title, "gained": gained, "lost": lost} | totals
                    )
                )
    for rank, each in enumerate(sorted(found, key=lambda each: each.p_value)):
        if each.p_value > _LEVEL / (len(found) - rank):
            break
        each.is_significant = True
    return found


def sign_test(gained: int, lost: int) -> float:
    """Returns the chance of so uneven a split if each check could as well fall either way: McNemar's exact test."""
    count, ways, tail = gained + lost, 1, 0
    for taken in range(min(gained, lost) + 1):
        tail, ways = tail + ways, ways * (count - taken) // (taken + 1)
    return min(2 * tail / (1 << count), 1)
