package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.reflect.ClassPath;
import io.millrace.sandbox.KafkaSandbox;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/// The training run for the JVM's ahead-of-time cache, which shortens startup by storing loaded and linked classes.
final class AotTrainingRun {
    private static final String JOB = """
            {"job": {"content": [{
              "reader": {"name": "rdbmsreader", "parameter": {"connection": [{"jdbcUrl": "jdbc:sqlite::memory:", "querySql": "SELECT 1"}]}},
              "writer": {"name": "streamwriter", "parameter": {}}}]}}
            """;

    private AotTrainingRun() {}

    static void main() throws IOException, InterruptedException {
        Path home = Files.createTempDirectory("millrace-aot-training");
        Path job = Files.writeString(home.resolve("job.json"), JOB);
        int exitCode = runFile(job, home) + loadEvents(home);
        MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
        // No database server is available, so the classes that connect to one are loaded but not executed.
        ClassPath.from(ClassLoader.getSystemClassLoader()).getAllClasses().stream()
                .filter(type -> Stream.of("io.millrace.", "org.postgresql.", "org.mariadb.")
                        .anyMatch(type.getName()::startsWith))
                .filter(type -> !type.getPackageName().equals(KafkaSandbox.class.getPackageName()))
                .forEach(AotTrainingRun::loadClass);
        System.exit(exitCode);
    }

    /// The broker runs in another process, because every later start loads all classes of the cache.
    private static int loadEvents(Path home) throws IOException, InterruptedException {
        Process servers = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        AotTrainingLoad.class.getName(),
                        home.toString())
                .redirectError(Redirect.INHERIT)
                .start();
        try (BufferedReader output = servers.inputReader(UTF_8);
                OutputStream _ = servers.getOutputStream()) {
            String script = output.readLine();
            return script == null ? Main.EXIT_FAILURE : runFile(Path.of(script), home, "--until-caught-up");
        } finally {
            servers.waitFor();
        }
    }

    private static int runFile(Path file, Path home, String... options) {
        return Main.run(Stream.concat(
                        Stream.of(
                                "run",
                                file.toString(),
                                "--home",
                                home.toString(),
                                "--target",
                                "jdbc:sqlite:" + home.resolve("db")),
                        Stream.of(options))
                .toArray(String[]::new));
    }

    private static void loadClass(ClassPath.ClassInfo type) {
        try {
            var _ = type.load();
        } catch (LinkageError _) {
            // The class depends on an optional library.
        }
    }
}
