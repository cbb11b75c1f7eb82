from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.java.warm.coverage import measure
from murunner.java.warm.effects import Effect
from murunner.java.warm.messages import Segment, Trial
from murunner.model import members

SEEDED = settings(derandomize=True, deadline=None, max_examples=200)
X, Y, PROBE = 20, 21, 30
# A step reads a static field, writes a value to it, or adds another field to it.
STEPS = st.lists(
    st.tuples(st.sampled_from(["read", "write", "add"]), st.sampled_from([X, Y]), st.integers(1, 3)),
    max_size=2,
)
UNITS = st.lists(STEPS, min_size=1, max_size=3)


def segment(top, key, state=(), hits=(), settings_change=0):
    name = f"{top}#{key}"
    return Segment(
        top, key, name, 2.0, 1.0, 10, False, False, settings_change, list(hits), list(state), {}, []
    )


def coverage_of(*suites, in_container=(), probes_of=None, probes=(), initialisers=None):
    image = SimpleNamespace(probes=probes, probes_of=probes_of, in_container=in_container, with_subtypes=list)
    return measure(image, [Trial(segments=list(each), initialisers=initialisers or {}) for each in suites])


def perform(steps, memory):
    """As a worker reports it: each field, the value that was found (0 if overwritten) and the one left."""
    found = {}
    for action, field, value in steps:
        found.setdefault(field, 0 if action == "write" else memory[field])
        if action == "write":
            memory[field] = value
        elif action == "add":
            found.setdefault(other := X + Y - field, memory[other])
            memory[field] = (memory[field] + memory[other]) % 3 + 1
    return [(field, before, memory[field]) for field, before in found.items()]


def simulate(classes, chosen):
    """A class is its set-up and its units. It is set up only if one of them is chosen."""
    memory, segments, first = {X: 1, Y: 1}, [], 0
    for index, (set_up, units) in enumerate(classes):
        running = [(number, steps) for number, steps in enumerate(units, first) if chosen >> number & 1]
        first += len(units)
        if running:
            segments.append(segment(f"C{index}", "", perform(set_up, memory)))
            segments += [segment(f"C{index}", f"t{n}", perform(steps, memory)) for n, steps in running]
    return segments


def check_each_unit_finds_its_state(classes, wanted):
    baseline = simulate(classes, -1)
    coverage = coverage_of(baseline)
    everything = (1 << len(coverage.units)) - 1
    states = {each.name: each.state for each in baseline}
    for units in [wanted & everything, *(1 << number for number in members(everything))]:
        closed = coverage.with_predecessors(units)
        assert closed & units == units and closed.bit_length() == units.bit_length()
        assert coverage.with_predecessors(closed) == closed
        for each in simulate(classes, closed):
            assert each.state == states[each.name]


@SEEDED
@given(st.lists(st.tuples(st.just([]), UNITS), min_size=1, max_size=4), st.integers(0, 4095))
def test_with_its_predecessors_a_unit_finds_the_state_of_the_baseline(classes, wanted):
    check_each_unit_finds_its_state(classes, wanted)


def test_a_unit_needs_only_the_last_writer_of_what_it_reads():
    units = [[("write", X, 2)], [("write", X, 3)], [("write", Y, 2)], [("read", X, 0)]]
    coverage = coverage_of(simulate([([], units)], -1))
    assert coverage.with_predecessors(0b1000) == 0b1010
    assert coverage.stateful == 0b1000
    assert coverage.watched == {X, Y}


def test_what_a_class_sets_up_costs_its_units_no_predecessor():
    classes = [([], [[("write", X, 2)]]), ([("write", X, 3)], [[("read", X, 0)], [("read", X, 0)]])]
    assert coverage_of(simulate(classes, -1)).with_predecessors(0b100) == 0b100


def test_a_changed_setting_precedes_the_later_units_of_its_suite_only():
    first = [segment("A", ""), segment("A", "a"), segment("A", "b", settings_change=7), segment("A", "c")]
    coverage = coverage_of(first, [segment("B", ""), segment("B", "d")])
    assert [coverage.with_predecessors(1 << number) for number in range(4)] == [0b1, 0b10, 0b110, 0b1000]


def test_units_that_share_a_container_run_together():
    suite = [segment(top, key) for top in ("p.A", "p.B", "p.C") for key in ("", "t")]
    coverage = coverage_of(suite, in_container=["p/A", "p/C"])
    assert coverage.with_predecessors(0b001) == coverage.hidden == 0b101
    assert coverage.with_predecessors(0b010) == 0b010


def test_what_a_set_up_reaches_is_reached_by_all_units_of_its_class():
    suite = [segment("A", "", hits=[PROBE]), segment("A", "a"), segment("A", "b")]
    coverage = coverage_of([*suite, segment("B", ""), segment("B", "c", hits=[Effect.FILES])])
    assert (coverage.of(PROBE), coverage.of(PROBE, Effect.FILES), coverage.of(99)) == (0b011, 0b111, 0)


def test_an_initialiser_is_credited_to_every_user_of_its_class_and_of_those_that_use_it():
    probes = [""] * 20 + ["Inner.<clinit>", "Outer.<clinit>", "Outer.get", "Helper.make"]
    suite = [segment("A", ""), segment("A", "a", hits=[20, 21, 22, 23]), segment("A", "b", hits=[22])]
    coverage = coverage_of(
        [*suite, segment("A", "c")],
        probes=probes,
        probes_of={"Inner": [20], "Outer": [21, 22]},
        initialisers={20: [20, 23], 21: [21, 20]},
    )
    assert coverage.of(23) == 0b011


def test_limits_count_the_set_up_of_a_class_once():
    coverage = coverage_of([segment("A", ""), segment("A", "a"), segment("A", "b")])
    assert coverage.limit(0b11, 0, None).cpu == 3 * 3 + 4
    assert coverage.classes_to_run([1]) == [("A", {"": 100_030, "b": 100_030})]


def test_a_write_counts_though_an_earlier_set_up_wrote_the_same_value():
    classes = [([("write", X, 1)], [[("write", X, 2)]]), ([], [[("write", X, 1)], [("read", X, 0)]])]
    check_each_unit_finds_its_state(classes, 0)


@SEEDED
@given(st.lists(st.tuples(STEPS, UNITS), min_size=1, max_size=4), st.integers(0, 4095))
def test_predecessors_hold_where_classes_set_up_state(classes, wanted):
    check_each_unit_finds_its_state(classes, wanted)
