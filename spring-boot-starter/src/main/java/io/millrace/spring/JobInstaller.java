package io.millrace.spring;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.sql.Script;
import io.millrace.sql.SqlSession;
import io.millrace.sql.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.io.ResourceLoader;

/// Executes the application's scripts, and stores the jobs of its properties and its beans.
record JobInstaller(
        Millrace millrace, MillraceProperties properties, ObjectProvider<Job> jobBeans, ResourceLoader resourceLoader) {
    /// @param origin where the definition is, for error messages
    private record Definition<T>(String origin, T value) {}

    /// Returns the names of the declared jobs. It parses all definitions before it changes the ledger.
    Set<String> installJobs() {
        List<Definition<Script>> scripts = properties.scripts().stream()
                .map(location -> parseDefinition("The script " + location, () -> readScript(location)))
                .toList();
        var jobs = new ArrayList<Definition<Job>>();
        JobPropertiesMapper.removeRelaxedDuplicates(properties.jobs())
                .forEach((name, job) ->
                        jobs.add(parseDefinition("millrace.jobs." + name, () -> JobPropertiesMapper.toJob(name, job))));
        jobBeans.orderedStream().forEach(job -> jobs.add(new Definition<>("The Job bean " + job.name(), job)));
        Set<String> jobNames = collectJobNames(scripts, jobs);

        // The scripts are first, because they may define the datasources of the other jobs.
        scripts.forEach(script -> runWithOrigin(script.origin(), () -> executeScript(script.value())));
        jobs.forEach(job -> runWithOrigin(
                job.origin(), () -> logNotices(millrace.create(job.value(), properties.createMode(), false))));
        return jobNames;
    }

    /// Two definitions of a job would replace each other at every startup.
    private static Set<String> collectJobNames(List<Definition<Script>> scripts, List<Definition<Job>> jobs) {
        var originsByName = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        Stream.concat(scripts.stream().flatMap(JobInstaller::streamScriptJobs), jobs.stream())
                .forEach(job -> {
                    String otherOrigin = originsByName.put(job.value().name(), job.origin());
                    if (otherOrigin != null) {
                        throw new InvalidJobException("The job %s is declared twice (%s; %s). Rename or remove one."
                                .formatted(job.value().name(), otherOrigin, job.origin()));
                    }
                });
        return originsByName.keySet();
    }

    private static Stream<Definition<Job>> streamScriptJobs(Definition<Script> script) {
        return script.value().entries().stream()
                .flatMap(entry -> entry.statement() instanceof Statement.Create create
                        ? Stream.of(new Definition<>(script.origin() + ", line " + entry.line(), create.job()))
                        : Stream.empty());
    }

    private Script readScript(String location) {
        try (InputStream input = resourceLoader.getResource(location).getInputStream()) {
            return Script.parse(input.readNBytes(Script.MAX_BYTES + 1));
        } catch (IOException e) {
            throw new InvalidJobException(Wording.joinSentences(
                    "It cannot be read", e.getMessage(), "In millrace.scripts, use a classpath: or file: location"));
        }
    }

    private void executeScript(Script script) {
        try (var session = new SqlSession(millrace, SqlSession.Caller.SCRIPT)) {
            session.execute(script, (_, result) -> logNotices(result.notices()));
        }
    }

    private static void logNotices(List<String> notices) {
        notices.forEach(notice -> MillraceAutoConfiguration.LOG.info(Wording.escapeControlCharacters(notice)));
    }

    private static <T> Definition<T> parseDefinition(String origin, Supplier<T> parser) {
        try {
            return new Definition<>(origin, parser.get());
        } catch (MillraceException e) {
            throw addOrigin(origin, e);
        }
    }

    private static void runWithOrigin(String origin, Runnable action) {
        try {
            action.run();
        } catch (MillraceException e) {
            throw addOrigin(origin, e);
        }
    }

    /// The result has no cause, because Spring logs causes, whose messages are not redacted.
    private static MillraceException addOrigin(String origin, MillraceException error) {
        return new MillraceException(
                error.getErrorCode(), origin + ": " + error.getReason(), error.getRemediations(), null);
    }
}
