package io.millrace.benchmarks.suite;

import io.millrace.benchmarks.data.DatabaseKind;
import io.millrace.benchmarks.data.Dataset;
import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.benchmarks.data.TableSchema;
import io.millrace.benchmarks.data.Workload;
import io.millrace.benchmarks.harness.Comparison;
import io.millrace.benchmarks.harness.Trial;
import java.util.stream.Stream;

/// Compares Millrace's loads that have rejects, absent values or expressions with its plain loads.
final class WriteModeSuites {
    private static final int ROW_COUNT = 1_000_000;

    private WriteModeSuites() {}

    static Stream<Comparison> compareRejects(SuiteOptions options) {
        return Stream.of(DatabaseKind.values()).flatMap(database -> {
            Trial base = Trials.createLineItems(
                    options, database, database == DatabaseKind.POSTGRES ? Trials.SMALL_ROW_COUNT : ROW_COUNT);
            Stream<Trial> checkTrials = Stream.of(
                            Workload.INSERT, Workload.IGNORE, Workload.REPLACE_NEW, Workload.MERGE)
                    .map(workload -> Trials.withWorkload(base, workload));
            Trial foreignKeyTrial = base.with("foreign key", base.scenario().with(Scenario.Variation.FOREIGN_KEY));
            return Stream.concat(checkTrials, Stream.of(foreignKeyTrial))
                    .map(trial -> new Comparison(
                            trial.with("1% rejected", trial.scenario().with(Scenario.Variation.REJECTING_CHECK)),
                            trial.with("all valid", trial.scenario().with(Scenario.Variation.ACCEPTING_CHECK)),
                            Comparison.Metric.TIME,
                            2.5));
        });
    }

    static Stream<Comparison> compareFeatures(SuiteOptions options) {
        Trial base = Trials.createLineItems(options, DatabaseKind.POSTGRES, Trials.SMALL_ROW_COUNT);
        return Stream.of(
                Trials.withWorkload(base, Workload.EXPRESSIONS).compareWith(base, 0.7),
                Trials.withWorkload(base, Workload.REPLACE_NEW)
                        .compareWith(Trials.withWorkload(base, Workload.INSERT_WITH_KEY), 0.8));
    }

    static Stream<Comparison> compareAbsentValues(SuiteOptions options) {
        Dataset complete = options.createDataset(TableSchema.DEFAULTS, ROW_COUNT, MessageEncoding.JSON);
        Dataset sparse = complete.withEncoding(MessageEncoding.SPARSE_JSON);
        return Stream.of(DatabaseKind.values())
                .flatMap(database -> Stream.of(
                                Workload.INSERT, Workload.REPLACE_NEW, Workload.PARTIAL_NEW, Workload.PARTIAL_STORED)
                        .map(workload -> Trials.withWorkload(Trials.create("Absent keys", database, sparse), workload)
                                .compareWith(
                                        Trials.withWorkload(Trials.create("All keys", database, complete), workload),
                                        0.8)));
    }
}
