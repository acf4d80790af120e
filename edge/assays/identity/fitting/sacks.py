"""Sacks made up from left-out samples, to try the whole plan of looks on."""

import math
from dataclasses import dataclass

import numpy as np

from edge.assays.groups import members
from edge.assays.identity.roster import Roster
from edge.assays.identity.rule import MOST_LOOKS, NONE, Plan

ENOUGH_SACKS = 6000
MOST_ROUNDS = 20
COURSES = 20


@dataclass(frozen=True)
class Sacks:
    looks: np.ndarray  # trusted scores: sacks x looks x classes
    kinds: np.ndarray  # the material in each

    @classmethod
    def drawn(cls, scores: np.ndarray, roster: Roster) -> "Sacks":
        """A sack's looks are distinct samples of one lot, where the lot has several, since those
        are more alike than samples of different lots. Too few samples are shown again."""
        kinds = roster.labels
        distinct = np.unique(np.c_[kinds, roster.copies], axis=0, return_index=True)[1]
        lots = np.unique(np.c_[kinds, roster.groups][distinct], axis=0, return_inverse=True)[1]
        lots = lots.ravel()
        pools = np.where(np.bincount(lots)[lots] > 1, -1 - lots, kinds[distinct])
        rounds = min(MOST_ROUNDS, math.ceil(ENOUGH_SACKS / max(len(distinct), 1)))
        random, drawn = np.random.default_rng(0), [np.empty((0, MOST_LOOKS), int)]
        for pool in members(pools):
            places = (np.arange(len(pool))[:, None] + np.arange(MOST_LOOKS)) % len(pool)
            drawn += [distinct[random.permutation(pool)[places]] for _ in range(rounds)]
        rows = np.concatenate(drawn)
        return cls(scores[rows], kinds[rows[:, 0]])

    @classmethod
    def alike(cls, scores: np.ndarray, kinds: np.ndarray) -> "Sacks":
        """Each sample at every look: the worst case, where a kind may hold several materials."""
        return cls(np.repeat(scores[:, None], MOST_LOOKS, axis=1), kinds)

    @classmethod
    def continued(cls, scores: np.ndarray, kinds: np.ndarray, known: "Sacks") -> "Sacks":
        """Each sample as the first look of several sacks. In each, its best score goes on as that
        of a `known` sack did which began with much the same."""
        if not len(known):
            return cls.alike(scores, kinds)
        courses = known.looks[np.arange(len(known)), :, known.looks[:, 0].argmax(1)]
        courses = courses[np.argsort(courses[:, 0], kind="stable")]
        count = min(COURSES, len(courses))
        start = np.searchsorted(courses[:, 0], scores.max(1)) - count // 2
        like = courses[(start.clip(0, len(courses) - count)[:, None] + np.arange(count)).ravel()]
        sacks = cls.alike(scores.repeat(count, 0), kinds.repeat(count))
        sacks.looks[np.arange(len(like)), :, scores.argmax(1).repeat(count)] += like - like[:, :1]
        return sacks

    def __add__(self, more: "Sacks") -> "Sacks":
        return Sacks(np.concatenate([self.looks, more.looks]), np.r_[self.kinds, more.kinds])

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, rows: np.ndarray) -> "Sacks":
        return Sacks(self.looks[rows], self.kinds[rows])

    def passing(self, plan: Plan) -> np.ndarray:
        """Which would pass under some declaration, at some look."""
        return (plan.ever_passes_as(self.looks) != NONE).any(1)

    def passing_rightly(self, plan: Plan) -> np.ndarray:
        return (plan.ever_passes_as(self.looks) == self.kinds[:, None]).any(1)


def even_weights(kinds: np.ndarray) -> np.ndarray:
    """Each kind counts alike, however many samples it has. They sum to 1."""
    _, kind, counts = np.unique(kinds, return_inverse=True, return_counts=True)
    return 1 / (counts[kind] * len(counts))
