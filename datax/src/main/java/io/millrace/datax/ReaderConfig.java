package io.millrace.datax;

import io.millrace.api.Settings;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/// The reader of a job file, translated to a source and a format.
sealed interface ReaderConfig permits SqlReaderConfig, TextFileReaderConfig, StreamReaderConfig {
    PluginConfig source();

    default PluginConfig format() {
        return new PluginConfig("csv", Settings.NONE);
    }

    /// Returns the number of values in each row, if the job file specifies it.
    default OptionalInt getColumnCount() {
        return OptionalInt.empty();
    }

    /// Configures `job` to map the reader's values to the writer's `columns`.
    default void mapColumns(List<String> columns, Job.Builder job) {
        job.columns(columns);
    }

    static ReaderConfig of(JobFileStructure.PluginNode step) {
        if (ConnectionConfigParser.DATABASE_TYPES.contains(step.type())) {
            return SqlReaderConfig.of(step.parameter());
        }
        return switch (step.type()) {
            case "txtfile" -> TextFileReaderConfig.of(step.parameter());
            case "stream" -> StreamReaderConfig.of(step.parameter());
            default ->
                throw step.createUnsupportedError(
                        Stream.concat(ConnectionConfigParser.DATABASE_TYPES.stream(), Stream.of("txtfile", "stream"))
                                .toList());
        };
    }
}
