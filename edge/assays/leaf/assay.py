"""Judges one leaf, for every interface."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from drivers.photos import encode_jpeg, read_photo
from edge.assays.leaf.head import Features, LeafHead
from edge.assays.leaf.senses import Senses
from edge.inference.method import Arrays
from edge.inference.model import Model
from edge.measure.leaf import find_leaf
from edge.reasons.leaf import NO_PHOTO, NO_READING
from edge.result import Finding
from edge.verdict import GateError

Spectrum = tuple[np.ndarray, np.ndarray]  # wavelengths in nm, and reflectance from 0 to 1


class LeafAssay:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.senses = Senses.of(model.design)
        self.needs_photo = self.senses.camera
        self.needs_reading = bool(self.senses.bands_nm)
        self._head = LeafHead(model.design, model.head)

    def judge(
        self,
        rgb: np.ndarray | None,
        reading: Spectrum | GateError | None,
        declared: str | None,
        top: int = 5,
    ) -> Finding:
        """A photo gets its candidates even when a gate refuses it, or the reading beside it."""
        if self.needs_photo and rgb is None:
            return Finding((NO_PHOTO,))
        bands, misread = self._bands(reading)
        seen, misframed = np.empty(0), None
        if self.needs_photo and rgb is not None:
            leaf = find_leaf(rgb)
            seen, misframed = self.senses.look(rgb, leaf), leaf.fault
        elif misread:
            return Finding.refused(misread)
        outputs = self.model.run(self.senses.graph_input(seen, bands)[None])
        features = Features.of(self.model.design, outputs, bands[None])
        if misread:
            finding = Finding((), self._head.camera_figures(features, top))
        else:
            finding = self._head.judge(features, declared, top)
        if faults := [fault for fault in (misframed, misread) if fault]:
            reasons = tuple(fault.reason for fault in faults)
            finding = Finding(reasons, finding.figures, detail=faults[0].detail)
        return replace(finding, provenance=self.model.provenance)

    def thumbnail(self, reference: str) -> bytes | None:
        """A JPEG of one of a result's `similar` references, where the bundle keeps views."""
        if not (self.senses.view_side and self.model.bundle.has_examples):
            return None
        for views in self._examples["seen"][self._examples["names"] == reference]:
            return encode_jpeg(read_photo(bytes(views))[: self.senses.view_side])
        return None

    @cached_property
    def _examples(self) -> Arrays:
        return self.model.bundle.examples()

    def _bands(self, reading: Spectrum | GateError | None) -> tuple[np.ndarray, GateError | None]:
        """The model's bands, or else blanks and what is wrong."""
        blank = np.zeros(len(self.senses.bands_nm), np.float32)
        if not self.needs_reading:
            return blank, None
        if not isinstance(reading, tuple):
            return blank, reading or GateError(NO_READING, "none was given")
        try:
            return self.senses.read(*reading), None
        except GateError as error:
            return blank, error
