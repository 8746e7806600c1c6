"""Cap the tokens that one run of the models spends, on each entry and in all."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from .batches import Batch
from .prompt import Prompt

_TOKENS_PER_ANSWER = 50


@dataclass
class Budget:
    """The caps on tokens, and what has been spent.

    A call counts in full against each entry that sent its findings, and is made if any of them can afford it.
    """

    per_entry: float = math.inf
    per_run: float = math.inf
    # Each entry that was stopped, with the cap that stopped it.
    over: dict[str, Literal["entry", "run"]] = field(default_factory=dict)
    _spent: Counter[str] = field(default_factory=Counter)
    _total: int = 0

    def affordable(self, batches: Sequence[Batch]) -> list[Batch]:
        """The batches of the entries that can be finished within the caps.

        The cheapest entries go first, so that one with a flood of findings delays nobody.
        """
        costs: Counter[str] = Counter()
        for batch in batches:
            cost = (batch.prompt.tokens + _TOKENS_PER_ANSWER * len(batch.prompt.asked)) * len(batch.models)
            costs.update(dict.fromkeys(batch.prompt.entries, cost))
        planned = self._total
        for entry, cost in sorted(costs.items(), key=lambda item: item[::-1]):
            if self._fits(entry, self._spent[entry] + cost, planned + cost):
                planned += cost
        return sorted(
            (batch for batch in batches if batch.prompt.entries - self.over.keys()),
            key=lambda batch: min((costs[entry], entry) for entry in batch.prompt.entries),
        )

    def allows(self, batch: Batch) -> bool:
        """Whether a batch is still within the caps. Reasoning and retries can cost more than was planned."""
        return any(self._fits(entry, self._spent[entry], self._total) for entry in batch.prompt.entries)

    def charge(self, prompt: Prompt, used: int) -> None:
        self._spent.update(dict.fromkeys(prompt.entries, used))
        self._total += used

    def _fits(self, entry: str, own: int, total: int) -> bool:
        if own > self.per_entry or total > self.per_run:
            self.over.setdefault(entry, "entry" if own > self.per_entry else "run")
        return entry not in self.over
