package murunner.maven;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import javax.inject.Named;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;

/** Reports the exact calls of javac, and sets Surefire up to report on itself. */
@Named("murunner")
public final class MojoRecorder implements MojoExecutionListener {
    private final Properties settings = Record.settings();

    static boolean isTested(MavenProject project, Properties settings) {
        return project.getBasedir().toPath().normalize().toString().matches(settings.getProperty("tested"));
    }

    private static boolean is(MojoExecutionEvent event, String plugin) {
        return event.getExecution().getArtifactId().equals(plugin);
    }

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        try {
            if (is(event, "maven-compiler-plugin")) {
                watchCompiler(event);
            } else if (is(event, "maven-surefire-plugin")) {
                setUpSurefire(event);
            }
        } catch (ReflectiveOperationException failure) {
            throw new MojoExecutionException("murunner cannot set this plugin up", failure);
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {
        if (is(event, "maven-surefire-plugin")) new Record("tested").send();
    }

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    private void setUpSurefire(MojoExecutionEvent event) throws ReflectiveOperationException {
        Object mojo = event.getMojo();
        boolean unforked = "0".equals(get(mojo, "forkCount")) || "never".equals(get(mojo, "forkMode"));
        if (unforked) {
            set(mojo, "forkMode", "once");
            set(mojo, "argLine", ""); // It has no effect without a fork.
        }
        for (String key : settings.stringPropertyNames()) {
            if (key.startsWith("surefire.")) set(mojo, key.substring(9), settings.getProperty(key));
        }
        if (!isTested(event.getProject(), settings)) set(mojo, "skipTests", "true");
        File reports = Record.folder().resolve(event.getProject().getGroupId() + "-"
                + event.getProject().getArtifactId() + "-" + event.getExecution().getExecutionId()).toFile();
        set(mojo, "reportsDirectory", reports.getPath());
        String options = settings.getProperty("options", "");
        if (settings.containsKey("agent")) {
            Object name = get(mojo, "tempDir");
            File folder = new File(event.getProject().getBuild().getDirectory(), name == null ? "surefire" : name.toString());
            options += " \"-javaagent:" + settings.getProperty("agent") + "=" + folder + "\"";
        }
        for (Artifact artifact : event.getProject().getArtifacts()) {
            // A confined JVM cannot be attached to. Given its agent at the start, Mockito has no need to.
            // Warm workers take the option from the record of this fork.
            if (artifact.getArtifactId().equals("byte-buddy-agent")) {
                options += " \"-javaagent:" + artifact.getFile() + "\"";
            }
        }
        Object own = get(mojo, "argLine");
        set(mojo, "argLine", options + " " + (own == null ? "" : own));
        new Record("testing")
                .add("reports", reports)
                .add("classes", get(mojo, "testClassesDirectory"))
                .add("reuseForks", get(mojo, "reuseForks"))
                .add("forkMode", get(mojo, "forkMode"))
                .send();
    }

    private void watchCompiler(MojoExecutionEvent event) throws ReflectiveOperationException {
        Object mojo = event.getMojo();
        boolean forTests = event.getExecution().getGoal().equals("testCompile");
        if (forTests && settings.containsKey("junit") && isTested(event.getProject(), settings)) {
            set(mojo, "skip", "true");
        }
        Field field = field(mojo, "compilerManager");
        if (field == null) return;
        Object manager = field.get(mojo);
        field.set(mojo, proxy(field.getType(), (getter, name) -> {
            Object compiler = getter.invoke(manager, name);
            return proxy(getter.getReturnType(), (method, arguments) -> {
                Object result = method.invoke(compiler, arguments);
                if (method.getName().equals("performCompile") || method.getName().equals("compile")) {
                    Object configuration = arguments[0];
                    Method line = getter.getReturnType().getMethod("createCommandLine", configuration.getClass());
                    String[] words = (String[]) line.invoke(compiler, configuration);
                    new Record("compiled")
                            .add("compiler", name[0])
                            .add("tests", forTests)
                            .add("executable", Boolean.TRUE.equals(get(configuration, "fork")) ? get(configuration, "executable") : null)
                            .addAll("source", (Collection<?>) get(configuration, "sourceFiles"))
                            .addAll("word", Arrays.asList(words == null ? new String[0] : words))
                            .send();
                }
                return result;
            });
        }));
    }

    private interface Call {
        Object on(Method method, Object[] arguments) throws ReflectiveOperationException;
    }

    private static Object proxy(Class<?> type, Call call) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
            try {
                return call.on(method, arguments);
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
        });
    }

    /** Null where this version of the plugin has no such parameter. */
    private static Field field(Object owner, String name) {
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        return null;
    }

    private static Object get(Object owner, String name) throws IllegalAccessException {
        Field field = field(owner, name);
        return field == null ? null : field.get(owner);
    }

    private static void set(Object owner, String name, String text) throws IllegalAccessException {
        Field field = field(owner, name);
        if (field == null) return;
        Class<?> type = field.getType();
        String[] lines = text.isEmpty() ? new String[0] : text.split("\n");
        field.set(owner, type == String.class ? text
                : type == File.class ? new File(text)
                : type == String[].class ? lines
                : type == List.class ? new ArrayList<>(Arrays.asList(lines))
                : type == int.class ? (Object) Integer.valueOf(text)
                : (Object) Boolean.valueOf(text));
    }
}
