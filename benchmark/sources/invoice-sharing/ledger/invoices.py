"""Invoice endpoints."""

from ledger.links import new_token


class Invoices:
    def __init__(self, rows: dict[int, dict]) -> None:
        self._rows = rows

    def show(self, user: dict, invoice_id: int) -> dict:
        invoice = self._rows[invoice_id]
        if invoice["tenant"] != user["tenant"]:
            raise PermissionError(invoice_id)
        return invoice

    def share(self, user: dict, invoice_id: int) -> str:
        invoice = self._rows[invoice_id]
        invoice["token"] = new_token()
        invoice["shared_by"] = user["id"]
        return f"/shared/{invoice['token']}"
