"""The ids of commands that were executed."""

from edge.records.database import Database
from edge.result import utc_now


def claim_command(db: Database, command_id: str) -> bool:
    """True once for each id. Claim before executing: a crash may then lose, but never repeat."""
    with db.transaction() as sql:
        added = sql.execute("INSERT OR IGNORE INTO commands VALUES (?, ?)", (command_id, utc_now()))
        return added.rowcount == 1
