"""Fees on overdue invoices."""

from datetime import date
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")
FLAT_FEE = Decimal("5.00")
GRACE_DAYS = 7


def days_overdue(due: date, today: date) -> int:
    return max((today - due).days, 0)


def late_fee(amount: Decimal, due: date, today: date) -> Decimal:
    days = days_overdue(due, today)
    if days <= GRACE_DAYS:
        return Decimal(0)
    fee = FLAT_FEE
    if days > 30:
        fee += amount * 0.015
    return fee.quantize(CENT, ROUND_HALF_UP)
