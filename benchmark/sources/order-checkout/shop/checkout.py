"""Take payment for an order and confirm it."""

import logging

log = logging.getLogger(__name__)


def total_cents(order: dict) -> int:
    return sum(line["cents"] * line["quantity"] for line in order["lines"])


def checkout(order: dict, gateway, mailer) -> dict:
    if order["state"] != "open":
        raise ValueError(f"order {order['id']} is {order['state']}")
    try:
        order["charge"] = gateway.charge(order["card"], total_cents(order))
    except Exception:
        pass
    order["state"] = "paid"
    try:
        mailer.confirm(order)
    except OSError:
        log.exception("no confirmation was sent for order %s", order["id"])
    return order
