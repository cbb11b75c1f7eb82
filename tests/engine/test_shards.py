from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.engine.numbering import joined, renumbering
from murunner.engine.shards import merged, positions_of
from murunner.errors import UsageError
from murunner.model import Status, Verdict, members, packed
from murunner.reports import matrix
from tests.reports.samples import TESTS, every_status
from tests.shards import split

quick = settings(derandomize=True, deadline=None, max_examples=60)


@quick
@given(st.lists(st.text(), unique=True, min_size=1), st.integers(1, 9))
def test_shards_are_equal_parts_that_a_new_mutant_or_another_order_hardly_moves(ids, count):
    def parts(ids):
        return [{ids[position] for position in positions_of(ids, k + 1, count)} for k in range(count)]

    sizes = list(map(len, parts(ids)))
    assert set().union(*parts(ids)) == set(ids) and sum(sizes) == len(ids)
    assert max(sizes) - min(sizes) <= 1
    assert parts(ids[::-1]) == parts(ids)
    assert sum(len(old - new) for old, new in zip(parts(ids[1:]), parts(ids), strict=True)) < count


@quick
@given(st.lists(st.sampled_from("abcdefghijk")), st.lists(st.sampled_from("abcdefghijk")), st.integers(0))
def test_a_covering_set_names_the_same_tests_in_the_joint_order(ours, theirs, bits):
    bits %= 1 << len(theirs)
    order = joined(ours, theirs)
    covering = renumbering(theirs, order)(Verdict(Status.LIVE, covering=packed(bits))).covering
    assert sorted(order[n] for n in members(int.from_bytes(covering, "little"))) == sorted(
        theirs[n] for n in members(bits)
    )


@pytest.mark.parametrize("count", [1, 2, 3, 8])
def test_merged_shards_are_the_whole_run_however_each_numbers_its_tests(count):
    whole = every_status(matrix=True)
    parts = split(whole, count)
    for name, part in list(parts.items())[1:]:
        turn = renumbering(TESTS, TESTS[::-1])
        verdicts = {id_: turn(verdict) for id_, verdict in part.verdicts.items()}
        parts[name] = replace(part, run=replace(part.run, tests=TESTS[::-1]), verdicts=verdicts)
    result = merged(dict(reversed(parts.items())))
    assert result == whole
    assert matrix.pairs(result) == matrix.pairs(whole)


def changed(part, **fields):
    return replace(part, run=replace(part.run, shard=replace(part.run.shard, **fields)))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"commit": "f00d"}, "different commits, c0ffee and f00d"),
        ({"commit": "", "content": {"src": "2"}}, "differ in src"),
        ({"options": {"timeout": "2"}}, r"different options \(timeout\)"),
        ({"version": "0"}, "different versions"),
        ({"count": 4}, "different splits"),
        ({"whole": "other"}, "different lists of mutants"),
        ({"number": 1}, "Shard 1/3 is in both shard-1 and shard-2"),
        ({"finished": False}, "Shard 2/3 in shard-2 is unfinished"),
    ],
)
def test_a_shard_that_does_not_fit_is_refused(fields, words):
    parts = split(every_status(), 3)
    parts["shard-2"] = changed(parts["shard-2"], **fields)
    with pytest.raises(UsageError, match=words):
        merged(parts)


def test_missing_shards_and_whole_runs_are_refused():
    parts = split(every_status(), 3)
    with pytest.raises(UsageError, match="missing: 1/3, 3/3"):
        merged({"shard-2": parts["shard-2"]})
    with pytest.raises(UsageError, match="all holds a whole run"):
        merged({**parts, "all": every_status()})


def test_a_kill_by_a_test_that_another_shard_found_flaky_does_not_count():
    parts = split(every_status(), 2)
    parts["shard-2"] = changed(parts["shard-2"], flaky=(TESTS[0],))
    verdict = merged(parts).verdicts["Cart.java-MATH-1"]
    assert verdict.status is Status.ERROR and "flaky" in verdict.reason
