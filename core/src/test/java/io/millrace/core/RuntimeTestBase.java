package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.api.ErrorCode;
import io.millrace.api.Factory;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.LogEntry;
import io.millrace.core.runtime.Scheduler;
import io.millrace.testkit.MemorySink;
import io.millrace.testkit.MemorySource;
import io.millrace.testkit.MemoryTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;

/// Provides the job `j`, which loads CSV from memory into the in-memory table `t (id)`.
abstract class RuntimeTestBase {
    final MemorySource source = new MemorySource();
    final MemorySink sink = new MemorySink();
    final MemoryTable table = sink.createTable("t", MemoryTable.integerColumn("id"));
    final List<JobEvent> events = new CopyOnWriteArrayList<>();
    final List<LogEntry> logEntries = new CopyOnWriteArrayList<>();
    private final List<Millrace> instances = new ArrayList<>();

    RuntimeTestBase() {
        source.append("s");
    }

    @AfterEach
    void closeInstances() {
        instances.forEach(Millrace::close);
    }

    Millrace openMillrace(Factory<?>... factories) {
        return openMillrace(Scheduler.SYSTEM, factories);
    }

    Millrace openMillrace(Scheduler scheduler, Factory<?>... factories) {
        instances.add(Millrace.builder(sink)
                .plugin(() -> List.of(source.factory()))
                .plugin(() -> List.of(factories))
                .scheduler(scheduler)
                .listener(events::add)
                .logger(logEntries::add)
                .open());
        return instances.getLast();
    }

    static Job.Builder createJobBuilder() {
        return Job.builder("j", "t").source("memory", Map.of());
    }

    /// Runs `action`, and returns the exception that it must throw with `expectedCode`.
    static MillraceException assertFails(ErrorCode expectedCode, Runnable action) {
        Throwable failure = catchThrowable(action::run);
        assertThat(failure).isInstanceOf(MillraceException.class);
        var error = (MillraceException) failure;
        assertThat(error.getErrorCode()).as(error.getMessage()).isEqualTo(expectedCode);
        return error;
    }

    static List<Remediation.Action> listActions(MillraceException error) {
        return error.getRemediations().stream().map(Remediation::action).toList();
    }
}
