package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.api.format.Format;
import io.millrace.api.sink.RowError;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.job.Job;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// An unexpected exception of a plugin names the plugin and keeps its message, without the job's secrets.
final class PluginErrorTest extends RuntimeTestBase {
    private static final String SECRET = "Zq7-xK9#vW";
    private static final Option<String> PASSWORD = Option.text("password").secret();

    enum SourceMethod {
        CONSTRUCTOR,
        START,
        OPEN,
        POLL
    }

    @ParameterizedTest
    @EnumSource
    void sourceException(SourceMethod failingMethod) {
        Millrace millrace = openMillrace(
                new Factory<>(Source.class, "broken", List.of(PASSWORD), _ -> new BrokenSource(failingMethod)));
        Job job = Job.builder("j", "t")
                .source("broken", Map.of("password", SECRET))
                .build();

        if (failingMethod == SourceMethod.CONSTRUCTOR || failingMethod == SourceMethod.START) {
            assertPluginError("source 'broken'", () -> millrace.create(job));
        } else {
            millrace.create(job);
            assertPluginError("source 'broken'", () -> millrace.catchUp("j"));
            assertThat(millrace.getJobRecord("j").status().errorCode()).isEqualTo(ErrorCode.PLUGIN_ERROR);
        }
    }

    @Test
    void formatException() {
        Format format = _ -> (_, _, _) -> {
            throw createFailure(SECRET);
        };
        Millrace millrace = openMillrace(new Factory<>(Format.class, "broken", List.of(PASSWORD), _ -> format));
        Job job =
                createJobBuilder().format("broken", Map.of("password", SECRET)).build();
        source.append("s", "1");

        assertPluginError("format 'broken'", () -> millrace.check(job, 1, 1));
        millrace.create(job);
        assertPluginError("format 'broken'", () -> millrace.catchUp("j"));
    }

    @Test
    void sinkException() {
        table.addConstraint(
                _ -> {
                    throw removeTestFrames(createFailure(SECRET));
                },
                new RowError("Unused."));
        source.append("s", "1");
        try (Millrace millrace = Millrace.builder("memory://host?password=" + SECRET)
                .plugin(() -> List.of(sink.factory(), source.factory()))
                .open()) {
            millrace.create(createJobBuilder().build());

            // Both plugins are in one package, so a frame of a helper class could belong to either.
            assertPluginError("sink 'memory' or source 'memory'", () -> millrace.catchUp("j"));
        }
    }

    @Test
    void outletException() {
        var outlet = new FakeOutlet(sink);
        outlet.responseFaults.add(() -> {
            throw removeTestFrames(createFailure("outlet-5ecret"));
        });
        Millrace millrace = openMillrace(outlet.createFactory());
        millrace.create(FakeOutlet.attachTo(millrace).build());
        source.append("s", "1");

        assertPluginError("outlet 'fake'", () -> millrace.catchUp("j"));
    }

    private static void assertPluginError(String expectedPlugin, Runnable action) {
        assertThat(assertFails(ErrorCode.PLUGIN_ERROR, action))
                .hasMessageContainingAll(
                        "for " + expectedPlugin + " threw", "IllegalStateException", "Login with ****** was denied")
                .hasNoCause();
    }

    private static RuntimeException createFailure(String secret) {
        return new IllegalStateException("Login with %s was denied".formatted(secret));
    }

    /// This class is in a package of core, so a fault that it injects into a plugin would count as an internal error.
    private static RuntimeException removeTestFrames(RuntimeException failure) {
        failure.setStackTrace(Stream.of(failure.getStackTrace())
                .filter(frame -> !frame.getClassName().equals(PluginErrorTest.class.getName()))
                .toArray(StackTraceElement[]::new));
        return failure;
    }

    private record BrokenSource(SourceMethod failingMethod) implements Source {
        BrokenSource {
            if (failingMethod == SourceMethod.CONSTRUCTOR) {
                throw createFailure(SECRET);
            }
        }

        @Override
        public Map<Split, Position> start(Set<Split> knownSplits) {
            if (failingMethod == SourceMethod.START) {
                throw createFailure(SECRET);
            }
            return Map.of(new Split("s"), new Position("0"));
        }

        @Override
        public SplitReader open(Map<Split, Position> positions, long bufferBytes) {
            if (failingMethod == SourceMethod.OPEN) {
                throw createFailure(SECRET);
            }
            return (_, _) -> {
                throw createFailure(SECRET);
            };
        }
    }
}
