package murunner.runner;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.annotation.Annotation;
import java.util.*;
import java.util.regex.Pattern;
import murunner.probe.Probes;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;

/** Cuts the run of one test class into segments. A unit is a test method, or a class that must stay whole. */
final class Recorder implements TestExecutionListener {
    private static final int TRACES_KEPT = 5;
    /** Annotations by which the tests of a class share an instance or parameters. */
    private static final Pattern SHARING = Pattern.compile(
            "@org\\.junit\\..*(PER_CLASS|RunWith|ClassTemplate).*", Pattern.DOTALL);

    private final Host host;
    private final Tracker tracker;
    private final Map<String, Long> allowances;
    private final Segment fixture;
    final List<Segment> segments = new ArrayList<>();
    private Segment current;
    private TestPlan plan;
    private long began;
    private long cpuBegan;
    private long allowed;
    private int traces;

    /** With no allowances, the whole class is surveyed; otherwise their keys are the units. */
    Recorder(Host host, Tracker tracker, String top, Map<String, Long> allowances) {
        this.host = host;
        this.tracker = tracker;
        this.allowances = allowances;
        fixture = new Segment(top, "", top);
        segments.add(fixture);
        tracker.forgetRounds();
        enter(fixture);
    }

    private void enter(Segment segment) {
        current = segment;
        allowed = Probes.roundsLeft = allowances.getOrDefault(segment.key, Long.MAX_VALUE);
        cpuBegan = allowances.isEmpty() ? host.cpuNanos() : 0;
        began = System.nanoTime();
    }

    void leave() {
        current.nanos += System.nanoTime() - began;
        current.cpuNanos += allowances.isEmpty() ? host.cpuNanos() - cpuBegan : 0;
        current.rounds += allowed - Probes.roundsLeft;
        current.runaway |= tracker.stopsRunaways && Probes.roundsLeft < 0 || Probes.stop;
        Probes.roundsLeft = Long.MAX_VALUE;
        tracker.flush(current);
        if (allowances.isEmpty() && current.hits.intersects(host.writingProbes)) current.changedFiles |= host.filesChanged.getAsBoolean();
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        tracker.forgetRounds();
        if (current == fixture && (allowances.isEmpty() ? isUnit(test) : allowances.containsKey(test.getUniqueId()))) {
            leave();
            segments.add(new Segment(fixture.top, test.getUniqueId(), name(test)));
            enter(segments.get(segments.size() - 1));
        }
    }

    /** A mutant may enable it, so it is a unit like any other. */
    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        executionStarted(test);
        current.passed.merge(name(test), 0, Integer::sum);
        executionFinished(test, TestExecutionResult.aborted(null));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            fail(name(test), !test.isTest(), result.getThrowable().orElseGet(AssertionError::new));
        } else if (test.isTest()) {
            current.passed.merge(name(test), result.getStatus() == TestExecutionResult.Status.SUCCESSFUL ? 1 : 0, Integer::sum);
        }
        if (test.getUniqueId().equals(current.key)) {
            leave();
            enter(fixture);
        }
    }

    void fail(String name, boolean container, Throwable thrown) {
        StringWriter text = new StringWriter();
        try {
            if (traces++ < TRACES_KEPT) thrown.printStackTrace(new PrintWriter(text));
            else text.write(thrown.toString());
        } catch (RuntimeException | Error inMutant) { // The exception's own class may be the mutated one.
            text.write(thrown.getClass().getName());
        }
        StringBuffer trace = text.getBuffer();
        String kept = trace.length() < 60_000 ? trace.toString() : trace.substring(0, 30_000) + "\n...\n" + trace.substring(trace.length() - 30_000);
        current.failures.add(new Object[] {name, container, withoutFrameworkFrames(kept)});
    }

    private static String withoutFrameworkFrames(String trace) {
        StringBuilder kept = new StringBuilder();
        int frames = 0;
        for (String line : trace.split("\n")) {
            frames = line.startsWith("\tat ") ? frames + 1 : 0;
            if (line.startsWith("\tat ") && line.contains("org.junit.platform.")) frames = 100;
            if (frames < 16) kept.append(line, 0, Math.min(line.length(), 1000)).append('\n');
        }
        return kept.toString();
    }

    private String name(TestIdentifier test) {
        TestSource source = test.getSource().orElse(null);
        if (source instanceof MethodSource) return ((MethodSource) source).getClassName() + "#" + ((MethodSource) source).getMethodName();
        if (source instanceof ClassSource && !test.isTest()) return ((ClassSource) source).getClassName();
        return plan.getParent(test).map(this::name).orElse(fixture.top.contains(" ") ? test.getDisplayName() : fixture.top);
    }

    private boolean isUnit(TestIdentifier test) {
        Optional<TestIdentifier> parent = plan.getParent(test);
        if (!parent.isPresent()) return fixture.top.contains(" "); // Several classes, launched as one.
        if (test.isTest() || test.getSource().orElse(null) instanceof MethodSource) return true;
        if (!host.splitEngines.contains(test.getUniqueId().substring(8, test.getUniqueId().indexOf(']')))) return true;
        try {
            String name = ((ClassSource) test.getSource().get()).getClassName();
            return shares(Class.forName(name, false, Thread.currentThread().getContextClassLoader()), new HashSet<>());
        } catch (ClassNotFoundException | RuntimeException unknown) {
            return true;
        }
    }

    private static boolean shares(Class<?> type, Set<Class<?>> seen) {
        if (type == null || !seen.add(type)) return false;
        // JUnit 3 makes all instances of a class before it runs one.
        if (type.getName().equals("junit.framework.TestCase")) return true;
        for (Annotation annotation : type.getDeclaredAnnotations()) {
            if (SHARING.matcher(annotation.toString()).matches() || shares(annotation.annotationType(), seen)) return true;
        }
        return shares(type.getSuperclass(), seen) || Arrays.stream(type.getInterfaces()).anyMatch(each -> shares(each, seen));
    }
}
