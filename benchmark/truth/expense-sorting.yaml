bugs:
- id: b1
  description: The `sort` parameter is formatted into the SQL, so a subquery in it can read other teams'
    claims.
  locations:
  - file: ledger/expenses.py
    line: 13
  category: security
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/ledger/expenses.py b/ledger/expenses.py
    --- a/ledger/expenses.py
    +++ b/ledger/expenses.py
    @@ -8,7 +8,7 @@
     def list_claims(database: sqlite3.Connection, team: int, query: dict[str, str]) -> list[tuple]:
         """`query` holds the parameters of the page's address."""
         state = query.get("state", "open")
    -    order = query.get("sort", "submitted")
    +    order = query["sort"] if query.get("sort") in ("id", "cents") else "submitted"
         return database.execute(
             f"SELECT id, cents, submitted FROM claims WHERE team = ? AND state = ? ORDER BY {order} LIMIT ?",
             (team, state, PAGE),
