package io.millrace.toolkit;

import io.millrace.api.Option;
import java.time.Duration;
import java.util.List;

/// The job properties that sinks and outlets read from `WritePlan.properties`. Every job accepts all of them, so that
/// a statement that was written for one target is valid for the others.
public final class SinkOptions {
    /// Whether a replaced row keeps the values that the new row does not have.
    public static final Option<Boolean> PARTIAL_COLUMNS = Option.flag("partial_columns")
            .alias("partial_update")
            .orElse("false")
            .help("Keeps the stored values of the columns that are not loaded, or are absent, when a row is replaced.");
    /// The number of immediate retries of a staged batch.
    public static final Option<Long> MAX_RETRIES = Option.integer("max_retries", 0, 1000)
            .help("For Doris, how many times a failed batch is sent again immediately. The default is 3.");
    /// The prefix of the label of a staged batch.
    public static final Option<String> LABEL_PREFIX =
            Option.text("label_prefix").help("For Doris, the prefix of each label, which is followed by a UUID.");
    /// Additional headers of the requests that load staged batches.
    public static final Option<List<String>> LOAD_PROPS =
            Option.list("load_props").help("For Doris, additional Stream Load headers, each as `name=value`.");
    /// A Stream Load header.
    public static final Option<Long> SEND_BATCH_PARALLELISM = Option.integer(
                    "send_batch_parallelism", 1, Integer.MAX_VALUE)
            .orElse("1")
            .help("For Doris, the value of the Stream Load header with this name.");
    /// A Stream Load header.
    public static final Option<Boolean> LOAD_TO_SINGLE_TABLET = Option.flag("load_to_single_tablet")
            .orElse("false")
            .help("For Doris, the value of the Stream Load header with this name.");

    /// The options that have an effect only on an `Outlet`.
    public static final List<Option<?>> OUTLET_OPTIONS =
            List.of(MAX_RETRIES, LABEL_PREFIX, LOAD_PROPS, SEND_BATCH_PARALLELISM, LOAD_TO_SINGLE_TABLET);

    /// Specifies how long a sink keeps the version of a deleted key.
    public static final Option<Duration> DELETION_RETENTION = Option.integer("deletion_retention", 0, Integer.MAX_VALUE)
            .map(Duration::ofSeconds)
            .orElse("604800")
            .help(
                    "The number of seconds for which a job with `ORDER BY` keeps the version of a deleted key, so that older rows are ignored. 0 keeps none.");

    private SinkOptions() {}
}
