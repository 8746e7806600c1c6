"""Loyalty tiers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tier:
    name: str
    points: int


TIERS = [Tier("Bronze", 0), Tier("Silver", 500), Tier("Gold", 2000)]


def tier_of(points: int) -> Tier:
    return [tier for tier in TIERS if tier.points <= max(points, 0)][-1]


def next_tier(points: int) -> Tier | None:
    return next((tier for tier in TIERS if tier.points > points), None)


def summary(points: int) -> str:
    ahead = next_tier(points)
    return f"{tier_of(points).name}: {ahead.points - points} points to {ahead.name}"
