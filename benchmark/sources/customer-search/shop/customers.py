"""Customer look-ups for the support desk."""

import sqlite3

ORDERINGS = {"name": "name", "newest": "id DESC"}


def by_id(db: sqlite3.Connection, customer_id: int) -> tuple | None:
    return db.execute("SELECT id, name FROM customers WHERE id = ?", (customer_id,)).fetchone()


def listing(db: sqlite3.Connection, ordering: str = "newest") -> list[tuple]:
    return db.execute(f"SELECT id, name FROM customers ORDER BY {ORDERINGS[ordering]}").fetchall()


def search(db: sqlite3.Connection, shop_id: int, name: str) -> list[tuple]:
    name = name.strip()
    if not name:
        return []
    query = f"SELECT id, name FROM customers WHERE shop_id = ? AND name = '{name}'"
    return db.execute(query, (shop_id,)).fetchall()
