"""Users' text in the tables that the station writes."""

FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    cell = cell.replace("\0", "\ufffd")
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell
