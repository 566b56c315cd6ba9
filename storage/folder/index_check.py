"""Compares a data folder's index with its files, for `rps-bot check`. It changes nothing."""

import sqlite3
from contextlib import closing

from rps.records.kinds import PLAYER, scored_kinds
from storage.folder import index_tables
from storage.folder.index_state import IndexState, read_state
from storage.folder.layout import Layout

_DIFFERING_ROWS = "SELECT count(*) FROM (SELECT * FROM {}.{table} EXCEPT SELECT * FROM {}.{table})"


def index_is_wrong(layout: Layout) -> bool:
    """Whether the next start would trust an index that disagrees with the files.

    It trusts one only after a clean stop of this version. Any other it updates or rebuilds.
    """
    if read_state(layout) is not IndexState.CLOSED:
        return False
    with closing(sqlite3.connect(":memory:", uri=True)) as db:
        db.executescript(index_tables.SCHEMA)
        with db:
            for kind in (PLAYER, *scored_kinds()):
                list(index_tables.read_in(db, layout, kind, None))
        try:
            db.execute("ATTACH ? AS stored", (index_tables.read_only_uri(layout),))
            differs = any(
                db.execute(_DIFFERING_ROWS.format(*pair, table=table)).fetchone()[0]
                for table in ("standings", "scores")
                for pair in (("main", "stored"), ("stored", "main"))
            )
        except sqlite3.Error:  # it is missing or damaged, which a start notices too
            return False
    return differs and read_state(layout) is IndexState.CLOSED  # a bot may have started meanwhile
