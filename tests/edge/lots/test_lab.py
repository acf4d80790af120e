import pytest

from edge.entry import RefusalError
from edge.lots.agreement import agreements
from edge.lots.book import LabReport, Lots
from edge.lots.correcting import withdrawing
from edge.lots.lessons import lesson_of
from edge.records.history import Search
from tests.support.lots import book, open_lot


def finds(records, conforms, **fields):
    report = LabReport(conforms=conforms, method="TLC", person="Lab", **fields)
    return Lots(records).add_lab_finding("L1", report)


def taught(state):
    lesson, trays = lesson_of(state)
    return lesson, [tray.sack for tray in trays]


def test_each_finding_is_set_against_its_own_sack(records):
    open_lot(records, sacks=4)
    for sack, (verdict, pct) in enumerate([("pass", 2), ("review", 5), ("fail", 20)], 1):
        book(records, sack, verdict, adulterant_pct=pct)
    finds(records, False, sack=1, adulterant_pct=7)
    finds(records, True, sack=2, adulterant_pct="3,0")
    finds(records, False, sack=3, adulterant_pct=20)
    (found,) = agreements([finds(records, False, sack=4)])
    assert (found.wrong_passes, found.bad, found.false_holds, found.good) == (1, 2, 1, 1)
    assert (found.bias_pct, found.pairs) == (-1, 3)


def test_only_the_lab_makes_a_tray_an_example_or_a_negative(records):
    open_lot(records, sacks=4)
    for sack, verdict in enumerate(["pass", "review", "fail", "invalid"], 1):
        state = book(records, sack, verdict)
    assert taught(state) == ("examples", [])
    assert taught(finds(records, True, sack=2)) == ("examples", ["2"])
    assert taught(finds(records, True)) == ("examples", ["1", "2"])
    assert taught(finds(records, False, note="Pesticides")) == ("negatives", [])
    assert taught(finds(records, False, substitute=True)) == ("negatives", ["1", "3"])


def withdraw(records, number):
    lots = Lots(records)
    state = lots.state("L1")
    return lots.correct(state, withdrawing(state, number), "QC", "It was lot L2's")


def test_a_mistyped_finding_is_withdrawn_and_stays_on_record(records):
    for sack in open_lot(records, sacks=20, plan="who").lot.drawn:
        book(records, sack)
    Lots(records).decide("L1", "release", "QC", None)
    finds(records, True)
    right, wrong = finds(records, False, substitute=True).lab_findings
    assert records.lots.newest(9, wrongly_released=True)

    state = withdraw(records, wrong.number)
    assert (state.lab_findings, state.corrections[0].finding) == ((right,), wrong)
    assert (state.status, state.complete, state.clear) == ("pass", True, False)
    assert taught(state)[0] == "examples"
    assert agreements([state])[0].wrong_passes == 0
    assert not records.lots.newest(9, wrongly_released=True)
    assert not any(found.nonconforming for found in records.history.search(Search(), 99))
    with pytest.raises(RefusalError, match="no such lab finding"):
        withdraw(records, wrong.number)


def test_withdrawing_one_finding_leaves_the_others_and_other_lots_alone(records):
    for name in ("L2", "L1"):
        open_lot(records, name)
    report = LabReport(conforms=False, method="TLC", person="Lab")
    (foreign,) = Lots(records).add_lab_finding("L2", report).lab_findings
    finds(records, False)
    twice = finds(records, False).lab_findings
    with pytest.raises(RefusalError, match="no such lab finding"):
        withdraw(records, foreign.number)
    assert withdraw(records, twice[0].number).nonconforming
