"""A gate's result."""

from typing import NamedTuple


class Check(NamedTuple):
    """`name` says what was checked, and `message` gives the figures.

    `bound` is the limit, or the baseline's figure. `p` is corrected for the number of tests.
    """

    system: str
    name: str
    passed: bool
    message: str
    value: float | None = None
    bound: float | None = None
    p: float | None = None


class GateResult(NamedTuple):
    checks: list[Check]
    notes: list[str]
    """What could not be compared with the baseline."""

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def passed(self) -> bool:
        return not self.failed

    @property
    def headline(self) -> str:
        if self.passed:
            return f"The gate passed: {len(self.checks):,} of {len(self.checks):,} checks hold."
        return f"The gate failed: {len(self.failed):,} of {len(self.checks):,} checks do not hold."
