"""The kinds of errors compete for one output, each with a front of its own."""

import numpy as np

from .errors import Errors, can_be_relative, errors_of
from .fitting import Fit
from .front import Front
from .target import Target

# With more left unexplained, the misses are what the formula lacks, and no errors of measurement.
_MOST_UNEXPLAINED = 0.2
# A lead of this much deviance for each row is a clear one.
_CLEAR = 1.0
_FEW_DISCOUNTED, _FIRST_ATTEMPTS, _RIVALS_TURN = 3, 3, 3
# Where the logarithms of the target vary less, both kinds of errors find the same formulas.
_LEAST_VARIATION = 0.3


class Contest:
    """The first front has absolute errors in all rows. Unless `is_open`, it is the only one."""

    def __init__(self, target: Target, is_open: bool) -> None:
        self.target, self.is_open = target, is_open
        self.fronts = [Front(target, Errors())]
        self._is_varied = False
        if is_open and can_be_relative(target):
            self.fronts.append(Front(target, Errors(is_relative=True)))
            self._is_varied = np.log(np.abs(target.rows.y)).std() > _LEAST_VARIATION

    @property
    def leader(self) -> Front:
        return min(filter(self._may_lead, self.fronts), key=lambda front: front.score)

    def _may_lead(self, front: Front) -> bool:
        """A rough formula serves to predict, which least squares does best."""
        if front.errors.discounted and any(
            each.is_exact and not each.errors.discounted for each in self.fronts
        ):
            return False
        if front.fitter.share_unexplained(front.best.error) <= _MOST_UNEXPLAINED:
            return True
        plain = self.fronts[0]
        absolute = self._find(False, bool(front.errors.discounted)) or plain
        is_clear = absolute.score - front.score > _CLEAR * plain.fitter.count
        return len(front.errors.discounted) <= _FEW_DISCOUNTED and (
            is_clear or not front.errors.is_relative
        )

    def _find(self, is_relative: bool, discounts: bool) -> Front | None:
        for front in self.fronts:
            if (front.errors.is_relative, bool(front.errors.discounted)) == (
                is_relative,
                discounts,
            ):
                return front
        return None

    @property
    def is_exact(self) -> bool:
        """Rows that an exact formula leaves out may yet have a term of their own."""
        return self.leader.is_exact and not self.leader.errors.discounted

    def next_front(self) -> Front:
        """Return the one that the next attempt is for. Rivals get some, to overtake the leader."""
        leader = self.leader
        rivals = [each for each in self.fronts if each is not leader and self._is_rival(each)]
        turn = sum(each.attempts for each in self.fronts) % _RIVALS_TURN
        is_done = leader.is_exact and leader.errors.discounted
        if rivals and (turn == _RIVALS_TURN - 1 or is_done):
            return min(rivals, key=lambda front: front.attempts)
        return leader

    def _is_rival(self, front: Front) -> bool:
        leader = self.leader
        is_same_kind = front.errors.is_relative == leader.errors.is_relative
        if not (is_same_kind or self._is_varied):
            return False
        if front.attempts < _FIRST_ATTEMPTS or (is_same_kind and leader.errors.discounted):
            return True
        is_close = front.score - leader.score < _CLEAR * front.fitter.count
        return is_close and self._may_lead(front)

    def follow(self, earlier: "Contest", budget: int) -> int:
        """Take over from a contest on other rows, and return the evaluations that it took."""
        left = budget
        for front in self.fronts:
            before = earlier._find(front.errors.is_relative, False) or earlier.leader
            front.attempts = before.attempts
            is_leading = front.errors.is_relative == earlier.leader.errors.is_relative
            fits = {*earlier.leader.fits, *before.fits} if is_leading else {before.best}
            left -= front.take_over(list(fits), left * 3 // 4)
        return budget - left

    def review(self, found: list[tuple[Front, Fit]], budget: int) -> int:
        """Try new formulas under the other errors, and return the evaluations that it took."""
        if not self.is_open:
            return 0
        left, leader = budget, self.leader
        found = [(source, fit) for source, fit in found if fit in source.fits]
        for front in self.fronts:
            others = [(source, fit) for source, fit in found if source is not front]
            if front is not leader and not self._may_lead(front):
                others = [(source, fit) for source, fit in others if fit == source.best]
            left -= front.take_over([fit for _, fit in others], left // 2)
        for front in [each for each in self.fronts if not each.errors.discounted]:
            left -= self._discount(front, left // 2)
        return budget - left

    def _discount(self, whole: Front, budget: int) -> int:
        """Look for rows to discount. A long formula may bend to them, so ask short ones too."""
        held = self._find(whole.errors.is_relative, True)
        asked = [whole.best, *whole.fits[:4], *([held.best] if held else [])]
        proposals = (errors_of(fit.formula, whole.target, whole.fitter.floor) for fit in asked)
        left = budget
        for errors in dict.fromkeys(proposals):
            if not errors.discounted or (held and errors == held.errors):
                continue
            if np.ptp(np.delete(self.target.rows.y, errors.discounted)) == 0:
                continue
            front = Front(self.target, errors, held.attempts if held else 0)
            left -= front.take_over(asked, left // 2)
            if front.score < (held or whole).score or held is None:
                left -= front.take_over([*whole.fits, *(held.fits if held else [])], left // 2)
                self.fronts = [*(each for each in self.fronts if each is not held), front]
                held = front
        return budget - left
