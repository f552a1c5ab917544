"""Evaluates boosted decision trees without a numeric library, all trees at once (the QuickScorer method).

Every leaf of every tree is one bit of a big integer. A test that sends a row to the right rules out the leaves to its
left, and the leaf a row ends in is the first one of its tree that is never ruled out.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, getitem
from typing import TypeAlias

# A leaf's value, or [feature, threshold, tree for values up to the threshold, tree for the rest].
DecisionTree: TypeAlias = "int | tuple[str, float, DecisionTree, DecisionTree]"

LEAF_UNIT = 1 / 128

_GROUP_SIZE = 12
_SAMPLED_ROWS = 100
_BATCH_ROWS = 500


class Forest:
    def __init__(self, trees: Sequence[DecisionTree]) -> None:
        self._leaves: list[int] = []
        self._ruled_out: dict[str, dict[float, int]] = defaultdict(lambda: defaultdict(int))
        self._first_leaves = 0
        for tree in trees:
            self._first_leaves |= 1 << len(self._leaves)
            self._add(tree)
        self._all = (1 << len(self._leaves)) - 1
        self._tests = {
            feature: (sorted(masks), list(accumulate((~masks[cut] for cut in sorted(masks)), and_, initial=self._all)))
            for feature, masks in self._ruled_out.items()
        }
        # Leaf values are summed one binary digit at a time, by counting bits.
        lowest = min(self._leaves)
        self._offset = lowest * len(trees)
        self._digits = [
            int("".join(["01"[(leaf - lowest) >> digit & 1] for leaf in reversed(self._leaves)]), 2)
            for digit in range((max(self._leaves) - lowest).bit_length())
        ]

    def chances(self, columns: Mapping[str, Sequence[float]]) -> list[float]:
        """The probability of the positive class for each row."""
        # Features that take few values on a page repeat together, so each combination is worked out once.
        features = sorted(self._tests, key=lambda feature: len(set(columns[feature][:_SAMPLED_ROWS])))
        groups = [features[at : at + _GROUP_SIZE] for at in range(0, len(features), _GROUP_SIZE)]
        chances: list[float] = []
        for first in range(0, len(columns[features[0]]), _BATCH_ROWS):
            batch = slice(first, first + _BATCH_ROWS)
            masks = [self._survivors(group, [columns[feature][batch] for feature in group]) for group in groups]
            chances += [self._chance(reduce(and_, row)) for row in zip(*masks, strict=True)]
        return chances

    def _survivors(self, features: list[str], columns: list[Sequence[float]]) -> list[int]:
        cuts, survivors = zip(*[self._tests[feature] for feature in features], strict=True)
        rows = list(zip(*columns, strict=True))
        known = {row: reduce(and_, map(getitem, survivors, map(bisect_left, cuts, row))) for row in set(rows)}
        return [known[row] for row in rows]

    def _chance(self, alive: int) -> float:
        # Subtracting one within each tree's own bits clears its lowest set bit, and sets only bits that were clear.
        # So this leaves just the first surviving leaf of every tree.
        reached = alive ^ (alive & (alive - self._first_leaves))
        total = self._offset + sum([(reached & mask).bit_count() << digit for digit, mask in enumerate(self._digits)])
        return 1 / (1 + math.exp(-total * LEAF_UNIT))

    def _add(self, tree: DecisionTree) -> None:
        if isinstance(tree, int):
            self._leaves.append(tree)
            return
        feature, threshold, left, right = tree
        first = len(self._leaves)
        self._add(left)
        self._ruled_out[feature][threshold] |= (1 << len(self._leaves)) - (1 << first)
        self._add(right)
