package io.millrace.core.job;

import com.google.common.base.Splitter;
import io.millrace.api.Option;
import io.millrace.core.internal.convert.TimeZones;
import io.millrace.toolkit.SinkOptions;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;

/// The job properties, which are independent of the source and format.
public final class JobOptions {
    public static final Option<Long> PARALLEL = Option.integer("desired_concurrent_number", 1, 1024)
            .alias("parallel")
            .orElse("1")
            .help("The number of workers, which `PARALLEL` also sets. A job has at most one worker for each split.");
    public static final Option<Duration> MAX_BATCH_INTERVAL = Option.integer("max_batch_interval", 1, Long.MAX_VALUE)
            .map(Duration::ofSeconds)
            .orElse("60")
            .help("The maximum duration of a batch in seconds. Batches normally end after 1 to 5 seconds.");
    public static final Option<Long> MAX_BATCH_ROWS = Option.integer("max_batch_rows", 1, Long.MAX_VALUE)
            .orElse("10000000")
            .help(
                    "The maximum number of rows in a worker's batch. The window of the error limits is ten times as large.");
    public static final Option<Long> MAX_BATCH_SIZE = Option.integer("max_batch_size", 1, Long.MAX_VALUE)
            .orElse("1073741824")
            .help("The maximum number of bytes that a worker reads in one batch.");
    public static final Option<Long> MAX_ERROR_NUMBER = Option.integer("max_error_number", 0, Long.MAX_VALUE)
            .help("The maximum number of rejected rows. The default is 0, unless `max_filter_ratio` is below 1.");
    public static final Option<BigDecimal> MAX_FILTER_RATIO = Option.text("max_filter_ratio")
            .map(JobOptions::parseRatio)
            .orElse("1.0")
            .help("The maximum ratio of rejected rows, from 0 to 1.");
    public static final Option<Long> EXEC_MEM_LIMIT = Option.integer("exec_mem_limit", 0, Long.MAX_VALUE)
            .orElse("2147483648")
            .help("The maximum total size in bytes of the buffers of all workers. A single message may exceed it.");
    public static final Option<ZoneId> TIMEZONE = Option.text("timezone")
            .map(TimeZones::parseZone)
            .orElse("UTC")
            .help("The time zone of timestamps that specify none, such as `Asia/Shanghai` or `+08:00`.");
    public static final Option<List<String>> CONFLICT_KEY = Option.text("conflict_key")
            .map(Splitter.on(',').trimResults()::splitToList)
            .help(
                    "The columns by which `REPLACE` matches rows. The default is the primary key, or else the only loaded unique key.");
    public static final Option<Boolean> STRICT_MODE = Option.flag("strict_mode")
            .orElse("true")
            .help("Makes a row invalid if a value cannot be cast. Otherwise the value becomes NULL and is counted.");
    public static final Option<String> MERGE_CONDITION = Option.text("merge_condition")
            .map(String::strip)
            .orElse("")
            .help(
                    "A numeric or date/time column, which `ORDER BY` also sets. A row replaces the stored row only if its value is greater or equal.");

    public static final Option<SchemaEvolution> SCHEMA_EVOLUTION = Option.text("schema_evolution")
            .map(SchemaEvolution::parse)
            .orElse("ignore")
            .help(
                    "How a field without a column is handled: `ignore` counts it, `pause` pauses the job, and `add_columns` alters the table.");

    public static final Option<Boolean> CREATE_TABLES = Option.flag("create_tables")
            .orElse("false")
            .help("Creates a missing table from the first message that has a row for it.");
    public static final Option<Boolean> INFER_COLUMN_TYPES = Option.flag("infer_column_types")
            .orElse("false")
            .help(
                    "Allows new columns for Debezium events without schemas. Dates then stay numbers, and decimals and binary values stay Base64.");
    public static final Option<Boolean> TABLE_PREFIX = Option.flag("table_prefix")
            .orElse("false")
            .help("In a job without `ON`, each message starts with the name of its table and a vertical bar.");
    public static final Option<Boolean> PRESERVE_SOURCE_ORDER = Option.flag("preserve_source_order")
            .orElse("true")
            .help(
                    "Makes a job with an `ENVELOPE` apply events in the source's order, with one worker. Otherwise only the order of each key is kept.");
    public static final Option<Duration> REORDER_TIMEOUT = Option.integer("reorder_timeout", 0, 3_600_000)
            .map(Duration::ofMillis)
            .orElse("500")
            .help(
                    "The number of milliseconds for which an event waits for earlier events in partitions that are idle.");
    public static final Option<Duration> TRANSACTION_TIMEOUT = Option.integer("transaction_timeout", 1, 86_400)
            .map(Duration::ofSeconds)
            .orElse("300")
            .help("The number of seconds for which a job waits for a missing event of a source transaction.");
    public static final Option<Duration> MISSING_PARTITION_TIMEOUT = Option.integer(
                    "missing_partition_timeout", 0, 604_800)
            .map(Duration::ofSeconds)
            .orElse("300")
            .help(
                    "The number of seconds for which a row is retried while its table has no partition for it. The row is then invalid.");

    /// Whether a late or missing change event pauses the job.
    public static final Option<Boolean> ON_ORDER_ERROR = Option.text("on_order_error")
            .map(JobOptions::parseOrderErrorPolicy)
            .orElse("pause")
            .help("How a late or missing change event is handled: `pause` the job, or `continue` with a warning.");
    /// Whether a tombstone deletes its row.
    public static final Option<Boolean> TOMBSTONES = Option.text("tombstones")
            .map(JobOptions::parseTombstonePolicy)
            .orElse("skip")
            .help("How a message without a value is handled: `skip` it, or `delete` the row that its key identifies.");
    public static final Option<Boolean> REPLACE_ON_KEY = Option.flag("replace_on_key")
            .orElse("false")
            .help("Makes `REPLACE` the write mode of a job that specifies none and loads a unique key.");
    public static final Option<Boolean> SKIP_UNKNOWN_FIELDS = Option.flag("skip_unknown_fields")
            .orElse("false")
            .help("Allows names in `COLUMNS` that are not columns and that no expression references.");
    public static final Option<Boolean> IMPLICIT_OP = Option.flag("implicit_op")
            .orElse("false")
            .help("Makes a `REPLACE` job that matches fields by name read `__op`, even if `COLUMNS` omits it.");
    public static final Option<String> DATASOURCE =
            Option.text("datasource").help("The datasource that contains the table. The default is the target.");
    public static final Option<String> LEDGER = Option.text("ledger")
            .help("For a datasource without transactions, the datasource that stores the job's ledger, or `target`.");
    public static final Option<List<Path>> FILE_ROOT = Option.text("file_root")
            .<List<Path>>map(directory -> directory.isEmpty() ? List.of() : List.of(Path.of(directory)))
            .namesFile()
            .help(
                    "The only directory from which the source may read files, or '' for none. The server sets it to its file root.");
    public static final Option<Long> MAX_ROWS_PER_SECOND = Option.integer("max_rows_per_second", 1, Long.MAX_VALUE)
            .help("The maximum number of messages that all workers together read per second.");
    public static final Option<Long> MAX_BYTES_PER_SECOND = Option.integer("max_bytes_per_second", 1, Long.MAX_VALUE)
            .help("The maximum number of bytes that all workers together read per second.");

    public static final List<Option<?>> ALL = List.of(
            PARALLEL,
            MAX_BATCH_INTERVAL,
            MAX_BATCH_ROWS,
            MAX_BATCH_SIZE,
            MAX_ERROR_NUMBER,
            MAX_FILTER_RATIO,
            MISSING_PARTITION_TIMEOUT,
            EXEC_MEM_LIMIT,
            TIMEZONE,
            CONFLICT_KEY,
            STRICT_MODE,
            MERGE_CONDITION,
            SinkOptions.PARTIAL_COLUMNS,
            SCHEMA_EVOLUTION,
            CREATE_TABLES,
            INFER_COLUMN_TYPES,
            TABLE_PREFIX,
            PRESERVE_SOURCE_ORDER,
            REORDER_TIMEOUT,
            TRANSACTION_TIMEOUT,
            ON_ORDER_ERROR,
            TOMBSTONES,
            SinkOptions.DELETION_RETENTION,
            REPLACE_ON_KEY,
            SKIP_UNKNOWN_FIELDS,
            IMPLICIT_OP,
            DATASOURCE,
            LEDGER,
            FILE_ROOT,
            MAX_ROWS_PER_SECOND,
            MAX_BYTES_PER_SECOND,
            SinkOptions.MAX_RETRIES,
            SinkOptions.LABEL_PREFIX,
            SinkOptions.LOAD_PROPS,
            SinkOptions.SEND_BATCH_PARALLELISM,
            SinkOptions.LOAD_TO_SINGLE_TABLET);

    private JobOptions() {}

    private static BigDecimal parseRatio(String text) {
        if (text.strip().matches("0?\\.\\d{1,30}|0|1(\\.0{1,30})?")) {
            return new BigDecimal(text.strip());
        }
        throw new IllegalArgumentException("expected a number from 0 to 1");
    }

    private static boolean parseOrderErrorPolicy(String text) {
        if (!text.strip().matches("(?i)pause|continue")) {
            throw new IllegalArgumentException("expected pause or continue");
        }
        return text.strip().equalsIgnoreCase("pause");
    }

    private static boolean parseTombstonePolicy(String text) {
        if (!text.strip().matches("(?i)skip|delete")) {
            throw new IllegalArgumentException("expected skip or delete");
        }
        return text.strip().equalsIgnoreCase("delete");
    }
}
