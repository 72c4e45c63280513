package io.millrace.benchmarks.loader;

import io.millrace.benchmarks.harness.BackgroundProcess;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.ProcessRunner;
import io.millrace.server.ApiClient;
import io.millrace.server.ApiToken;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;

/// A `millrace serve` process that has run its script and is listening.
public record ServerProcess(BackgroundProcess background, String address, String token) implements AutoCloseable {
    public static ServerProcess start(BenchmarkEnvironment environment, String url, String script)
            throws IOException, InterruptedException {
        return start(environment, environment.getLauncher().buildScriptCommand(url, script, "serve", "--port=0"));
    }

    /// Starts `command`, which runs `serve`.
    public static ServerProcess start(BenchmarkEnvironment environment, ProcessBuilder command)
            throws IOException, InterruptedException {
        String token = UUID.randomUUID().toString();
        command.environment().put("MILLRACE_TOKEN", token);
        ProcessRunner processes = environment.processes;
        BackgroundProcess server = processes.startProcess(command);
        while (!processes.readLog().contains("Listening on")) {
            if (server.waitForExit(Duration.ofMillis(20))) {
                throw processes.createFailure();
            }
        }
        return new ServerProcess(
                server, processes.readLog().replaceFirst("(?s).*Listening on (\\S+)\\. .*", "$1"), token);
    }

    public ApiClient createClient() {
        return new ApiClient(address, ApiToken.of(token));
    }

    @Override
    public void close() {
        background.close();
    }
}
