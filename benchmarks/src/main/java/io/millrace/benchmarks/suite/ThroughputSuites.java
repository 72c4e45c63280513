package io.millrace.benchmarks.suite;

import static io.millrace.benchmarks.harness.Comparison.NO_GOAL;
import static io.millrace.benchmarks.loader.BaselineLoaders.HAND_WRITTEN;

import io.millrace.benchmarks.data.DatabaseKind;
import io.millrace.benchmarks.data.Dataset;
import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.data.TableSchema;
import io.millrace.benchmarks.data.Workload;
import io.millrace.benchmarks.harness.Comparison;
import io.millrace.benchmarks.harness.Loader;
import io.millrace.benchmarks.harness.Trial;
import io.millrace.benchmarks.loader.BaselineLoaders;
import io.millrace.benchmarks.loader.BulkLoaders;
import io.millrace.benchmarks.loader.ConnectLoaders;
import io.millrace.benchmarks.loader.MillraceLoaders;
import io.millrace.benchmarks.loader.TableCopyLoaders;
import java.util.stream.Stream;

/// Compares Millrace's throughput with that of other loaders, and of the databases' bulk loaders.
final class ThroughputSuites {
    private static final int EVENT_COUNT = 4_000_000;
    private static final int LINE_ITEM_COUNT = 10_000_000;
    private static final int LONG_TEXT_COUNT = 400_000;
    private static final int COPIED_ROW_COUNT = 5_000_000;
    private static final Loader BINARY_COPY = BulkLoaders.getLoader(DatabaseKind.POSTGRES);

    private ThroughputSuites() {}

    static Stream<Comparison> compareEvents(SuiteOptions options) {
        Trial json = Trials.createEvents(options, MessageEncoding.JSON, EVENT_COUNT);
        Trial avro = Trials.createEvents(options, MessageEncoding.AVRO, EVENT_COUNT);
        Trial protobuf = Trials.createEvents(options, MessageEncoding.PROTOBUF, EVENT_COUNT);
        Trial limit = json.with(BINARY_COPY);
        return Stream.concat(
                compareWithPreviousRelease(options, json),
                Stream.of(
                        json.compareWith(HAND_WRITTEN, 2.2),
                        json.compareWith(limit, NO_GOAL),
                        avro.compareWith(HAND_WRITTEN, 2),
                        avro.compareWith(limit, NO_GOAL),
                        protobuf.compareWith(HAND_WRITTEN, 2),
                        protobuf.compareWith(limit, NO_GOAL)));
    }

    static Stream<Comparison> compareLineItems(SuiteOptions options) {
        Trial unindexed = createPostgresTrial(options, Workload.INSERT);
        Trial keyed = createPostgresTrial(options, Workload.INSERT_WITH_KEY);
        Trial mariadb = Trials.createLineItems(options, DatabaseKind.MARIADB, Trials.SMALL_ROW_COUNT);
        return Stream.concat(
                compareWithPreviousRelease(options, unindexed),
                Stream.of(
                        unindexed.compareWith(HAND_WRITTEN, 4),
                        keyed.compareWith(HAND_WRITTEN, 2.7),
                        createPostgresTrial(options, Workload.REPLACE_HALF).compareWith(HAND_WRITTEN, 2),
                        mariadb.compareWith(HAND_WRITTEN, 1.3),
                        mariadb.compareWith(BulkLoaders.getLoader(DatabaseKind.MARIADB), 0.92),
                        Trials.createLineItems(options, DatabaseKind.SQLITE, Trials.SMALL_ROW_COUNT)
                                .compareWith(HAND_WRITTEN, 2),
                        Trials.createLineItems(options, DatabaseKind.DUCKDB, LINE_ITEM_COUNT)
                                .compareWith(HAND_WRITTEN, 2)));
    }

    /// Each scenario has to meet only one of its two goals.
    static Stream<Comparison> compareLongText(SuiteOptions options) {
        Dataset dataset = options.createDataset(TableSchema.LONG_TEXT, LONG_TEXT_COUNT, MessageEncoding.CSV);
        return Stream.of(DatabaseKind.values()).flatMap(database -> {
            Trial csv = Trials.create("Long text in CSV", database, dataset);
            Trial json = Trials.create("Long text in JSON", database, dataset.withEncoding(MessageEncoding.JSON));
            Trial limit = csv.with(BulkLoaders.getLoader(database));
            return Stream.of(csv, json)
                    .flatMap(trial -> Stream.of(trial.compareWith(HAND_WRITTEN, 1.5), trial.compareWith(limit, 0.9)));
        });
    }

    static Stream<Comparison> compareTableCopies(SuiteOptions options) {
        Trial copy = Trials.create("A MariaDB table", DatabaseKind.POSTGRES, options.createLineItems(COPIED_ROW_COUNT))
                .with(TableCopyLoaders.MILLRACE);
        return Stream.of(
                copy.compareWith(TableCopyLoaders.JDBC_LOOP, 2.5), copy.compareWith(TableCopyLoaders.PGLOADER, 2.5));
    }

    static Stream<Comparison> comparePeers(SuiteOptions options) {
        Trial events = Trials.createEvents(options, MessageEncoding.JSON, EVENT_COUNT);
        Trial unindexed = createPostgresTrial(options, Workload.INSERT);
        return Stream.of(
                events.compareWith(ConnectLoaders.DEBEZIUM, NO_GOAL),
                events.with(ConnectLoaders.MILLRACE).compareWith(ConnectLoaders.DEBEZIUM, 3),
                Trials.createEvents(options, MessageEncoding.AVRO, EVENT_COUNT)
                        .with(ConnectLoaders.MILLRACE)
                        .compareWith(ConnectLoaders.DEBEZIUM, 3),
                unindexed.compareWith(BaselineLoaders.FLINK, 6),
                unindexed.compareWith(ConnectLoaders.DEBEZIUM, 8),
                unindexed.compareWith(BaselineLoaders.UNPARSED_COPY, 1),
                unindexed.with(ConnectLoaders.MILLRACE).compareWith(ConnectLoaders.DEBEZIUM, 3),
                unindexed.with(MillraceLoaders.LOAD).compareWith(BulkLoaders.CSV_COPY, 1),
                createPostgresTrial(options, Workload.INSERT_WITH_KEY).compareWith(BINARY_COPY, 0.75),
                createPostgresTrial(options, Workload.REPLACE_HALF).compareWith(BaselineLoaders.FLINK, 2.5),
                Trials.createLineItems(options, DatabaseKind.MARIADB, Trials.SMALL_ROW_COUNT)
                        .compareWith(ConnectLoaders.DEBEZIUM, 2.8));
    }

    private static Trial createPostgresTrial(SuiteOptions options, Workload workload) {
        return Trials.withWorkload(Trials.createLineItems(options, DatabaseKind.POSTGRES, LINE_ITEM_COUNT), workload);
    }

    private static Stream<Comparison> compareWithPreviousRelease(SuiteOptions options, Trial trial) {
        return options.findPreviousRelease().stream()
                .map(release -> new Comparison(trial, trial.with(release), Comparison.Metric.CPU, 0.5));
    }
}
