"""Results as the shards of a run would have left them."""

from dataclasses import replace

from murunner.engine.shards import positions_of
from murunner.model import Shard


def split(whole, count):
    ids, parts = [mutant.id for mutant in whole.mutants], {}
    for number in range(1, count + 1):
        positions = {ids[position]: position for position in positions_of(ids, number, count)}
        shard = Shard(
            number, count, "1", "c0ffee", {"src": "1"}, {"timeout": "1"}, "all", positions, (), True
        )
        parts[f"shard-{number}"] = replace(
            whole,
            run=replace(whole.run, shard=shard),
            mutants=tuple(whole.mutants[position] for position in positions.values()),
            verdicts={id_: whole.verdicts[id_] for id_ in positions},
        )
    return parts
