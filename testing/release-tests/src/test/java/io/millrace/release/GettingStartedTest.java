package io.millrace.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sandbox.KafkaSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Runs each command block of the tutorial, and compares its output with the block that follows it.
final class GettingStartedTest {
    private static final Pattern STEP = Pattern.compile("(?s)```sh\n(.*?)```\\s*```text\n(.*?)```");

    @Test
    void everyCommandPrintsTheDocumentedOutput(@TempDir Path directory) throws IOException {
        String page = Files.readString(ManagedProcess.ROOT.resolve("docs/getting-started.md"));
        List<MatchResult> steps = STEP.matcher(page).results().toList();
        assertThat(steps)
                .isNotEmpty()
                .hasSameSizeAs(page.lines().filter("```sh"::equals).toList());
        Path launcher = ManagedProcess.unpackCli(directory);
        KafkaSandbox kafka = KafkaSandbox.getShared();
        kafka.createTopic("events", 1);
        kafka.send("events", 0, "{\"id\": 1, \"action\": \"login\"}", "{\"id\": 2, \"action\": \"logout\"}");

        for (MatchResult step : steps) {
            String script =
                    "PATH=\"$0:$PATH\"\n" + step.group(1).replace("localhost:9092", kafka.getBootstrapServers());
            String output = ManagedProcess.runCommand(directory, "sh", "-ec", script, launcher.getParent());

            assertThat(output)
                    .containsSubsequence(Pattern.compile("\n|\\.\\.\\.")
                            .splitAsStream(step.group(2))
                            .map(String::strip)
                            .filter(fragment -> !fragment.isEmpty())
                            .toList());
        }
    }
}
