"""What is known of each example that a head is fitted on."""

from dataclasses import dataclass, fields

import numpy as np

from edge.inference.design import Arrays

NEGATIVE = -1  # the label of material that is none of the classes


@dataclass(frozen=True)
class Roster:
    labels: np.ndarray
    names: np.ndarray
    copies: np.ndarray  # shared by crops and edits of one photo: they count as one sample
    groups: np.ndarray  # shared by copies and by one lot: they stay on one side of every split
    unseen: np.ndarray  # False where the network that made the features learnt from the sample

    @classmethod
    def of(cls, arrays: Arrays) -> "Roster":
        return cls(*(arrays[field.name] for field in fields(cls)))

    @classmethod
    def plain(cls, labels: np.ndarray, names: np.ndarray, groups: np.ndarray) -> "Roster":
        """Distinct samples that no network learnt from."""
        return cls(labels, names, np.arange(len(labels)), groups, np.ones(len(labels), bool))

    def __getitem__(self, rows: np.ndarray) -> "Roster":
        return Roster(**{name: values[rows] for name, values in vars(self).items()})

    @property
    def tuned(self) -> bool:
        """Whether the network learnt from any of these samples."""
        return not self.unseen.all()

    def count(self, kinds: np.ndarray, label: int) -> int:
        """How many different `copies` or `groups` a class has."""
        return len(np.unique(kinds[self.labels == label]))

    def distinct(self, classes: int) -> list[int]:
        """How many samples each class has, with copies counted once."""
        return [self.count(self.copies, label) for label in range(classes)]

    def split_units(self) -> np.ndarray:
        """Groups, except in a class of one group: leaving that out would leave nothing of it."""
        units = self.groups.copy()
        for label in np.unique(self.labels):
            if self.count(self.groups, label) == 1:
                own = self.labels == label
                units[own] = self.groups.max() + 1 + self.copies[own]
        return units
