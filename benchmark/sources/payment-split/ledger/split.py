"""Share an amount among parties without losing a cent."""


def split_cents(total: int, weights: dict[str, int]) -> dict[str, int]:
    if total < 0:
        raise ValueError("the total must not be negative")
    if not weights or min(weights.values()) <= 0:
        raise ValueError("every party needs a positive weight")
    whole = sum(weights.values())
    shares, remainders = {}, {}
    for party, weight in weights.items():
        shares[party], remainders[party] = divmod(total * weight, whole)
    left = total - sum(shares.values())
    for party in sorted(weights, key=lambda name: (-remainders[name], name))[:left]:
        shares[party] += 1
    assert sum(shares.values()) == total
    return shares


def split_evenly(total: int, parties: list[str]) -> dict[str, int]:
    return split_cents(total, dict.fromkeys(parties, 1))
