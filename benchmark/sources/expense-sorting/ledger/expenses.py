"""List a team's expense claims."""

import sqlite3

PAGE = 50


def list_claims(database: sqlite3.Connection, team: int, query: dict[str, str]) -> list[tuple]:
    """`query` holds the parameters of the page's address."""
    state = query.get("state", "open")
    order = query.get("sort", "submitted")
    return database.execute(
        f"SELECT id, cents, submitted FROM claims WHERE team = ? AND state = ? ORDER BY {order} LIMIT ?",
        (team, state, PAGE),
    ).fetchall()


def open_cents(database: sqlite3.Connection, team: int) -> int:
    sql = "SELECT coalesce(sum(cents), 0) FROM claims WHERE team = ? AND state = 'open'"
    return database.execute(sql, (team,)).fetchone()[0]
