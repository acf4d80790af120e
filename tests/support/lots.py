"""Lots and results put straight into the records, without a station."""

import cv2
import numpy as np

from edge.records.results import Results
from edge.station.declaration import Declaration
from edge.station.lots import Delivery, Lots
from tests.support.records import make_result


def put_back(rgb, degrees):
    """The photo of a tray that was lifted and laid down again."""
    height, width = rgb.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    move[:, 2] += 0.02 * height
    return cv2.warpAffine(rgb, move, (width, height), borderMode=cv2.BORDER_REFLECT)


def open_lot(db, lot="L1", product="goji", supplier="North", sacks=1, **fields):
    return Lots(db).open(
        Delivery(lot=lot, product=product, supplier=supplier, sacks=sacks, **fields), [product]
    )


def store(db, verdict="pass", declared="goji", **fields):
    result = make_result(verdict, declared=declared, **fields)
    return Results(db, evidence_cap_mb=10).add(result, {})


def book(db, sack, verdict="pass", lot="L1", declared="goji", retest_reason=None, **fields):
    """One tray, as the station books it. Gives the lot's state."""
    declaration = Declaration(declared=declared, lot=lot, sack=sack, retest_reason=retest_reason)
    lots = Lots(db)
    lots.admit(declaration)
    result = store(db, verdict, declared, lot=lot, sack=declaration.sack, **fields)
    lots.note(declaration, result, np.empty(0))
    return lots.state(lot)
