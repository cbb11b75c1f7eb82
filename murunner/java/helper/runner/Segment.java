package murunner.runner;

import java.util.*;

/** What one unit did, or what a test class did outside its units. */
final class Segment {
    final String top;
    final String key;
    final String name;
    final BitSet hits = new BitSet();
    final Map<Integer, long[]> state = new TreeMap<>();
    final Map<String, Integer> passed = new LinkedHashMap<>();
    /** Test, whether it is a container, and the stack trace. */
    final List<Object[]> failures = new ArrayList<>();
    long settingsChange;
    long nanos;
    long cpuNanos;
    long rounds;
    boolean runaway;
    boolean changedFiles;

    Segment(String top, String key, String name) {
        this.top = top;
        this.key = key;
        this.name = name;
    }

    void touch(int field, long before, long after) {
        state.computeIfAbsent(field, f -> new long[] {before, 0})[1] = after;
    }

    /** As JSON: one call from Python costs as much as a quick test. */
    void write(StringBuilder json) {
        json.append('[').append(quoted(top)).append(',').append(quoted(key)).append(',').append(quoted(name));
        json.append(',').append(nanos / 1e9).append(',').append(cpuNanos / 1e9).append(',').append(rounds);
        json.append(',').append(runaway).append(',').append(changedFiles).append(',').append(settingsChange).append(',');
        json.append(Arrays.toString(hits.stream().toArray()));
        StringJoiner items = new StringJoiner(",", ",[", "]");
        state.forEach((field, values) -> items.add(Arrays.toString(new long[] {field, values[0], values[1]})));
        StringJoiner counts = new StringJoiner(",", ",{", "}");
        passed.forEach((test, count) -> counts.add(quoted(test) + ":" + count));
        StringJoiner failed = new StringJoiner(",", ",[", "]]");
        failures.forEach(row -> failed.add("[" + quoted((String) row[0]) + "," + row[1] + "," + quoted((String) row[2]) + "]"));
        json.append(items).append(counts).append(failed);
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder(text.length() + 16).append('"');
        for (char c : text.toCharArray()) {
            if (c == '"' || c == '\\') quoted.append('\\').append(c);
            else if (c < 32) quoted.append(c < 16 ? "\\u000" : "\\u001").append(Character.forDigit(c & 15, 16));
            else quoted.append(c);
        }
        return quoted.append('"').toString();
    }
}
