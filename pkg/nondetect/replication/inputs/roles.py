"""What each name is to a model, which tells data from initial values."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from nondetect.errors import InputError
from nondetect.replication.inputs.draft import above, names_in
from nondetect.replication.inputs.pasted import Block
from nondetect.replication.inputs.syntax import Program
from nondetect.replication.inputs.values import Named, as_array


@dataclass(frozen=True)
class Roles:
    """Attributes:
    constants: Only data can give them.
    outcomes: Random, and no other distribution depends on them: data, or else predictions.
    """

    used: set[str]
    random: set[str]
    constants: set[str]
    outcomes: set[str]

    @classmethod
    def of(cls, program: Program) -> Self:
        used, relations = names_in(program), program.relations
        random = {r.name for r in relations if r.random}
        parents: set[str] = set()
        for relation in relations:
            if relation.random and relation.value.text not in ("dinterval", "dround"):
                reads = (read.text for read in relation.reads())
                parents |= above(program, reads, through_random=False) - {relation.name}
        return cls(used, random, used - {r.name for r in relations}, random - parents)

    def are_data(self, blocks: Sequence[tuple[Block, Named]], given: Named) -> list[bool]:
        """Names decide where they can, then the heading, and then the data found so far."""
        sure = [self._by_names(block, values.keys()) for block, values in blocks]
        data = [given, *(values for (_, values), it in zip(blocks, sure, strict=True) if it)]
        found = []
        for (_, values), verdict in zip(blocks, sure, strict=True):
            if verdict is None:
                verdict = self._by_values(values, data)
                data += [values] if verdict else []
            found.append(verdict)
        return found

    def are_starts(self, block: Block, values: Named) -> bool:
        """For a later list in a file of data: it is headed so, or gives single parameters alone."""
        if block.kind != "list" or (verdict := self._by_names(block, values.keys())):
            return False
        own = values.keys() & self.random - self.outcomes
        return verdict is False or any(np.size(values[name]) == 1 for name in own)

    def _by_names(self, block: Block, names: Collection[str]) -> bool | None:
        heading = block.heading.casefold() if block.kind != "assignment" else ""
        as_data, as_inits = "data" in heading, bool(re.search("init|start|chain", heading))
        own = self.used & set(names)
        no_data = not own & (self.constants | self.outcomes)
        if as_inits and not as_data and (no_data or own & self.random - self.outcomes):
            return False
        if own & self.constants or not own & self.random:
            return True
        return as_data if as_data != as_inits else None

    def _by_values(self, values: Named, data: Sequence[Named]) -> bool:
        own = values.keys() & self.random
        if not own <= self.outcomes:
            return bool(own & self.outcomes) and not any(self.random & x.keys() for x in data)
        return not any(
            _fills_gaps(name, values[name], x[name]) for x in data for name in own & x.keys()
        )


def _fills_gaps(name: str, value: object, known: object) -> bool:
    """Initial values for missing data stand just where the data do not."""
    try:
        new, old = as_array(name, value), as_array(name, known)
    except InputError:
        return False
    gaps = np.isnan(old)
    return bool(new.shape == old.shape and gaps.any() and (np.isnan(new) | gaps).all())
