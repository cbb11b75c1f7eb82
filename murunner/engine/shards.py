"""Splitting the mutants of a run into shards, and joining the results of those."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from murunner.engine.numbering import joined, renumbering
from murunner.errors import UsageError
from murunner.files import digest
from murunner.model import Mutant, Results, Shard, Status, Verdict

MOST_NAMED = 10


def positions_of(ids: Sequence[str], number: int, count: int) -> list[int]:
    """Equal stretches of an order by digest: slow classes are spread, and a new mutant moves few others."""
    order = sorted(range(len(ids)), key=lambda position: digest(ids[position]))
    return sorted(order[len(ids) * (number - 1) // count : len(ids) * number // count])


def merged(parts: Mapping[str, Results]) -> Results:
    """The results of the whole run, from those of its shards by the names of their folders."""
    shards = {name: _shard(name, results) for name, results in parts.items()}
    _check_alike(shards)
    _check_each_once(shards)
    ordered = sorted(parts, key=lambda name: shards[name].number)
    runs = [parts[name].run for name in ordered]
    tests = joined(*(run.tests for run in runs))
    flaky = {test for shard in shards.values() for test in shard.flaky}
    placed: list[tuple[int, Mutant]] = []
    verdicts: dict[str, Verdict] = {}
    for name in ordered:
        part = parts[name]
        renumbered = renumbering(part.run.tests, tests)
        placed += [(shards[name].positions[mutant.id], mutant) for mutant in part.mutants]
        verdicts |= {id_: _trusted(renumbered(verdict), flaky) for id_, verdict in part.verdicts.items()}
    notes = tuple(dict.fromkeys(note for run in runs for note in run.notes))
    first = next((parts[name].run for name in ordered if parts[name].mutants), runs[0])
    return Results(
        replace(first, tests=tests, notes=notes, shard=None),
        {path: source for part in parts.values() for path, source in part.sources.items()},
        tuple(mutant for _, mutant in sorted(placed, key=lambda pair: pair[0])),
        verdicts,
    )


def _trusted(verdict: Verdict, flaky: set[str]) -> Verdict:
    """A whole run would judge the mutant again without those tests, which a merge cannot."""
    if not verdict.killers or not flaky.issuperset(verdict.killers):
        return verdict
    reason = f"killed only by {', '.join(verdict.killers)}, which another shard found to be flaky"
    return Verdict(Status.ERROR, reason=reason, log=verdict.log)


def _shard(name: str, results: Results) -> Shard:
    if not (shard := results.run.shard):
        raise UsageError(
            f"{name} holds a whole run, not a shard. Merge the folders of runs with --shard K/N."
        )
    if not (shard.finished and results.complete):
        raise UsageError(
            f"Shard {shard.number}/{shard.count} in {name} is unfinished, with {len(results.verdicts)} of "
            f"{len(results.mutants)} verdicts. Run its command again to finish it."
        )
    return shard


def _differing(one: Mapping[str, str], other: Mapping[str, str]) -> str:
    return ", ".join(sorted({name for name, _ in one.items() ^ other.items()})[:MOST_NAMED])


def _check_alike(shards: Mapping[str, Shard]) -> None:
    # A checkout that came as an archive has no commit, and is told by its content alone.
    (first_name, first), *others = sorted(shards.items(), key=lambda pair: not pair[1].commit)
    for name, shard in others:
        if shard.commit not in (first.commit, ""):
            fault = f"are from different commits, {first.commit[:12]} and {shard.commit[:12]}"
        elif shard.version != first.version:
            fault = f"were judged by different versions of murunner, {first.version} and {shard.version}"
        elif shard.count != first.count:
            fault = f"are shards of different splits, into {first.count} and into {shard.count}"
        elif options := _differing(first.options, shard.options):
            fault = f"were run with different options ({options})"
        elif files := _differing(first.content, shard.content):
            fault = f"are from projects that differ in {files}"
        elif shard.whole != first.whole:
            fault = "are shards of different lists of mutants, as when --since or the JDK differs"
        else:
            continue
        raise UsageError(
            f"{first_name} and {name} {fault}. Run all shards with the same command on the same files."
        )


def _check_each_once(shards: Mapping[str, Shard]) -> None:
    count, folders = next(iter(shards.values())).count, defaultdict(list)
    for name, shard in shards.items():
        folders[shard.number].append(name)
    for number, names in folders.items():
        if len(names) > 1:
            raise UsageError(f"Shard {number}/{count} is in both {names[0]} and {names[1]}. Name it once.")
    if absent := count - len(folders):
        numbers = range(1, min(count, len(folders) + MOST_NAMED) + 1)
        named = [f"{number}/{count}" for number in numbers if number not in folders][:MOST_NAMED]
        more = f" and {absent - len(named)} more" * (absent > len(named))
        raise UsageError(f"Shards are missing: {', '.join(named)}{more}. Name the folders of all {count}.")
