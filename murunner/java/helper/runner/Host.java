package murunner.runner;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import murunner.probe.Probes;
import org.junit.platform.engine.Filter;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;

/** What all sandboxes of one JVM share. Python fills in the public fields. */
public final class Host implements ClassFileTransformer {
    static final class ClassFile {
        final URL folder;
        final byte[] content;

        ClassFile(String folder, byte[] content) throws IOException {
            this.folder = new File(folder).toURI().toURL();
            this.content = content;
        }
    }

    public URL[] libraries;
    public Pattern frameworks;
    public Filter<?>[] filters;
    public String inspectedFolders;
    public int inspectsProbe;
    public final Map<String, String> parameters = new HashMap<>();
    public final Set<String> splitEngines = new HashSet<>();
    public final BitSet watched = new BitSet();
    /** Classes of the project that some other loader defined. */
    public final Set<String> escaped = ConcurrentHashMap.newKeySet();
    public volatile boolean systemLoaderUsed;
    /** Probes of calls whose results may differ though the heap is the same. */
    public final BitSet outsideProbes = new BitSet();
    /** After a part of a survey that hit one of these probes, asks whether any file has changed. */
    public final BitSet writingProbes = new BitSet();
    public BooleanSupplier filesChanged;
    /** A loop was proved never to end, and the tests are being stopped. */
    public volatile boolean endless;

    final String[] keys;
    final Map<String, ClassFile> image = new HashMap<>();
    final ThreadGroup threads = Thread.currentThread().getThreadGroup();
    final Settings settings;
    private final Tail tail = new Tail();
    private final Map<String, Integer> classProbes = new HashMap<>();
    private final Map<String, Boolean> shared = new ConcurrentHashMap<>();
    private final Map<String, List<URL>> frameworkResources = new ConcurrentHashMap<>();
    private Map<String, ClassFile> overrides = new HashMap<>();
    private Map<String, ClassFile> forSystemLoader;
    private URLs libraryIndex;

    public Host(String keys, int probes) {
        this.keys = keys.split("\n");
        for (int probe = 0; probe < this.keys.length; probe++) {
            if (this.keys[probe].indexOf('.') < 0) classProbes.put(this.keys[probe], probe);
        }
        Probes.seen = new boolean[probes];
        Probes.instrumentation.addTransformer(this);
        System.setOut(new PrintStream(tail, true));
        System.setErr(new PrintStream(tail, true));
        settings = new Settings();
    }

    public void addImage(String archive, String folder) throws IOException {
        try (ZipFile zip = new ZipFile(archive)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                image.putIfAbsent(entry.getName(), new ClassFile(folder, zip.getInputStream(entry).readAllBytes()));
            }
        }
    }

    /** For the next sandbox. Empty content removes the class. */
    public void override(String name, String folder, byte[] content) throws IOException {
        overrides.put(name, new ClassFile(folder, content));
    }

    public Sandbox sandbox(boolean inSystemLoader) {
        Map<String, ClassFile> given = overrides;
        overrides = new HashMap<>();
        if (inSystemLoader) forSystemLoader = given;
        return new Sandbox(this, inSystemLoader ? ClassLoader.getSystemClassLoader() : new ProjectLoader(this, given));
    }

    public static Filter<?> methodFilter(String regex) {
        return (PostDiscoveryFilter) test -> FilterResult.includedIf(test.getSource()
                .filter(MethodSource.class::isInstance).map(MethodSource.class::cast)
                .map(method -> (method.getClassName() + "#" + method.getMethodName()).matches(regex)).orElse(true));
    }

    /** Puts the JVM's settings back, and gives the end of what was printed. */
    public byte[] finish() {
        settings.restore();
        return tail.take();
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] content) {
        if (loader == null || name == null || loader instanceof ProjectLoader || redefined != null) return null;
        boolean system = loader == ClassLoader.getSystemClassLoader();
        if (system && forSystemLoader != null) {
            ClassFile file = forSystemLoader.getOrDefault(name, image.get(name));
            return file == null ? null : file.content;
        }
        if (image.containsKey(name)) {
            escaped.add(name);
            systemLoaderUsed |= system;
        }
        return null;
    }

    boolean isShared(String name) {
        return shared.computeIfAbsent(name, key -> frameworks.matcher(key).lookingAt() || !libraryIndex().has(key + ".class"));
    }

    private synchronized URLs libraryIndex() {
        if (libraryIndex == null) libraryIndex = new URLs(libraries);
        return libraryIndex;
    }

    private static final class URLs extends java.net.URLClassLoader {
        URLs(URL[] urls) {
            super(urls, null);
        }

        boolean has(String resource) {
            return findResource(resource) != null && getPlatformClassLoader().getResource(resource) == null;
        }
    }

    List<URL> resources(String name) throws IOException {
        // JUnit asks for these on every launch, and a search costs more than most tests.
        List<URL> found = frameworkResources.get(name);
        if (found == null) found = Collections.list(ClassLoader.getSystemResources(name));
        if (name.contains("junit")) frameworkResources.put(name, found);
        return found;
    }

    /** A test that reads class files, or lists their folders, sees a mutant without running it. */
    URL looked(String name, URL found) {
        if (found == null) return null;
        if (name.endsWith(".class")) {
            Integer probe = classProbes.get(name.substring(0, name.length() - 6));
            if (probe != null) Probes.hit(probe);
        } else if (found.getProtocol().equals("file") && found.getPath().matches(inspectedFolders)) {
            String prefix = name.isEmpty() || name.endsWith("/") ? name : name + "/";
            if (image.keySet().stream().anyMatch(each -> each.startsWith(prefix))) Probes.hit(inspectsProbe);
        }
        return found;
    }

    public long loadedClasses() {
        return ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
    }

    long cpuNanos() {
        return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
    }

    private List<Thread> threadsOfTests() {
        Thread[] alive = new Thread[threads.activeCount() + 16];
        List<Thread> found = new ArrayList<>(Arrays.asList(Arrays.copyOf(alive, threads.enumerate(alive))));
        found.removeIf(thread -> thread instanceof Sandbox.MainThread || !(thread.getContextClassLoader() instanceof ProjectLoader
                || thread instanceof java.util.concurrent.ForkJoinWorkerThread));
        return found;
    }

    /** Under the system loader we cannot tell the threads of tests from the JVM's own. */
    boolean hasOtherThreads() {
        return forSystemLoader != null || busyThreads() > 0;
    }

    /** The threads that tests left behind, less those that only wait for work that will never come. */
    public int busyThreads() {
        int busy = 0;
        for (Thread thread : threadsOfTests()) {
            String stack = Arrays.toString(thread.getStackTrace());
            boolean idle = stack.contains(".getTask(") || stack.contains(".awaitWork(") || stack.contains("ReferenceQueue.remove(")
                    || stack.contains("TimerThread.mainLoop") && thread.getState() == Thread.State.WAITING || stack.equals("[]");
            boolean scheduled = stack.contains("DelayedWorkQueue") && thread.getState() == Thread.State.TIMED_WAITING;
            if (!idle || scheduled) busy++;
        }
        return busy;
    }
}
