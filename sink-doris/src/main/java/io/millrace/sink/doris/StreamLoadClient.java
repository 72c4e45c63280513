package io.millrace.sink.doris;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.sink.Outlet.Fate;
import io.millrace.api.sink.Outlet.Parcel;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.WritePlan;
import java.io.FileNotFoundException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// Sends loads and queries their labels. Thread-safe.
///
/// A label is unknown both if the cluster never received it and if it has expired. Labels expire oldest first, so each
/// batch records a **sentinel label** that finished before the batch was created. While the cluster retains the
/// sentinel label, the batch's label cannot have expired.
final class StreamLoadClient {
    private static final Duration MAX_SENTINEL_AGE = Duration.ofMinutes(1);
    /// With separated storage, Doris deletes expired labels in no defined order, by default after three days.
    private static final Duration MIN_LABEL_RETENTION = Duration.ofHours(12);
    private static final int ERROR_LOG_LINE_COUNT = 3;
    private static final int RATIO_DIGITS = 12;

    private enum LabelState {
        RUNNING,
        COMMITTED,
        VISIBLE,
        ABORTED,
        UNKNOWN,
        /// The equivalent of [#UNKNOWN] in Doris with separated storage.
        NOT_FOUND
    }

    private record SentinelLabel(String label, long finishedNanos) {}

    private final DorisHttpClient httpClient;
    /// By database, because each database retains its own labels.
    private final Map<String, SentinelLabel> sentinelLabels = new ConcurrentHashMap<>();

    StreamLoadClient(DorisHttpClient httpClient) {
        this.httpClient = httpClient;
    }

    /// Implements [io.millrace.api.sink.Outlet#send].
    long sendBatch(WritePlan plan, Parcel batch, Map<String, String> bodyHeaders, Path file, long maxInvalidRows) {
        // Half a row is added so that rounding cannot push an allowed row count over the ratio. It also avoids a ratio
        // of 0, at which Doris stops counting at the first invalid row.
        BigDecimal ratio = BigDecimal.valueOf(2 * maxInvalidRows + 1)
                .divide(BigDecimal.valueOf(2 * batch.rows()), RATIO_DIGITS, RoundingMode.DOWN)
                .min(BigDecimal.ONE);
        DorisResponse response;
        try {
            response = sendLoad(plan, batch.label(), ratio, bodyHeaders, BodyPublishers.ofFile(file));
        } catch (FileNotFoundException e) {
            throw new OutageException("The file of batch %s no longer exists.".formatted(batch.label()), e);
        }
        long filteredRowCount = response.getLong("NumberFilteredRows");
        return switch (LoadOutcome.of(response)) {
            case COMMITTED -> {
                checkCommittedLoad(batch, response);
                yield filteredRowCount;
            }
            case LABEL_EXISTS -> {
                if (!response.getText("ExistingJobStatus").equals("FINISHED")) {
                    throw createInProgressError(batch);
                }
                yield maxInvalidRows;
            }
            case NO_ROWS, INVALID_ROWS -> {
                // If all rows are invalid and that is allowed, nothing is left to load.
                if (filteredRowCount != batch.rows() || filteredRowCount > maxInvalidRows) {
                    throw createDataError(response, filteredRowCount);
                }
                yield filteredRowCount;
            }
            default -> throw createRequestError(plan, response);
        };
    }

    /// Throws [InvalidJobException] if the cluster rejects a load without rows that has the job's headers.
    void checkHeaders(WritePlan plan, Map<String, String> bodyHeaders) {
        DorisResponse response = sendEmptyLoad(plan, new StreamLoadHeaders(plan).createLabel(), bodyHeaders);
        LoadOutcome outcome = LoadOutcome.of(response);
        // The preSql of a job file may create a partition later.
        boolean mayBecomeValid =
                outcome == LoadOutcome.MISSING_PARTITION && plan.partitions().isEmpty();
        if (outcome != LoadOutcome.COMMITTED && outcome != LoadOutcome.NO_ROWS && !mayBecomeValid) {
            throw createRequestError(plan, response);
        }
    }

    /// Returns the outcome of a load without rows.
    LoadOutcome probeHeaders(WritePlan plan, Map<String, String> bodyHeaders) {
        return LoadOutcome.of(sendEmptyLoad(plan, new StreamLoadHeaders(plan).createLabel(), bodyHeaders));
    }

    /// Returns a recently finished label, if necessary that of a new empty load, or an empty string if there is none.
    String getSentinelLabel(WritePlan plan, Map<String, String> bodyHeaders) {
        SentinelLabel last = sentinelLabels.get(getDatabase(plan));
        if (last != null && System.nanoTime() - last.finishedNanos() < MAX_SENTINEL_AGE.toNanos()) {
            return last.label();
        }
        String label = new StreamLoadHeaders(plan).createLabel();
        var _ = sendEmptyLoad(plan, label, bodyHeaders);
        if (!isFinished(plan, label)) {
            return "";
        }
        recordSentinelLabel(plan, label);
        return label;
    }

    Fate getFate(WritePlan plan, Parcel batch) {
        BatchNote note = BatchNote.decode(batch.note());
        LabelState state = getLabelState(plan, batch.label());
        return switch (state) {
            case RUNNING -> throw createInProgressError(batch);
            case COMMITTED, VISIBLE -> Fate.LOADED;
            case ABORTED -> Fate.ABSENT;
            case UNKNOWN, NOT_FOUND -> {
                boolean mayHaveExpired = note.sentinelLabel().isEmpty()
                        || !isFinished(plan, note.sentinelLabel())
                        || (state == LabelState.NOT_FOUND
                                && note.creationTime().plus(MIN_LABEL_RETENTION).isBefore(Instant.now()));
                yield mayHaveExpired ? Fate.FORGOTTEN : Fate.ABSENT;
            }
        };
    }

    private DorisResponse sendEmptyLoad(WritePlan plan, String label, Map<String, String> bodyHeaders) {
        return sendLoad(plan, label, BigDecimal.ZERO, bodyHeaders, BodyPublishers.noBody());
    }

    /// Throws [OutageException] instead of returning a transient failure.
    private DorisResponse sendLoad(
            WritePlan plan,
            String label,
            BigDecimal maxFilterRatio,
            Map<String, String> bodyHeaders,
            BodyPublisher body) {
        Map<String, String> headers = new StreamLoadHeaders(plan).getLoadHeaders(maxFilterRatio);
        headers.putAll(bodyHeaders);
        headers.put("label", label);
        StreamLoadHeaders.validateHeaders(headers);
        Duration timeout = Duration.ofSeconds(Long.parseLong(
                requireNonNull(headers.get(StreamLoadHeaders.TIMEOUT)).strip()));
        return httpClient.sendPut(
                DorisHttpClient.formatTablePath(plan.table().name(), "_stream_load"),
                headers,
                body,
                timeout,
                response -> {
                    if (LoadOutcome.of(response) == LoadOutcome.TRANSIENT) {
                        throw response.createOutage("A load into table %s failed"
                                .formatted(plan.table().name()));
                    } else if (response.getText("Status").equals("Success")
                            && response.getText("Label").equals(label)) {
                        recordSentinelLabel(plan, label);
                    }
                    return response;
                });
    }

    private void recordSentinelLabel(WritePlan plan, String label) {
        sentinelLabels.put(getDatabase(plan), new SentinelLabel(label, System.nanoTime()));
    }

    /// Aborted and visible loads expire in one queue.
    private boolean isFinished(WritePlan plan, String label) {
        LabelState state = getLabelState(plan, label);
        return state == LabelState.VISIBLE || state == LabelState.ABORTED;
    }

    private LabelState getLabelState(WritePlan plan, String label) {
        return httpClient.sendGet(
                "/api/%s/get_load_state?label=%s"
                        .formatted(DorisHttpClient.encodeName(getDatabase(plan)), DorisHttpClient.encodeName(label)),
                response -> parseLabelState(label, response));
    }

    /// StarRocks returns the state in `state`. Doris returns the state or an error message in `data`.
    private static LabelState parseLabelState(String label, DorisResponse response) {
        String state = response.getText("state") + response.getText("data");
        return switch (state) {
            case "PREPARE", "PREPARED", "PRECOMMITTED" -> LabelState.RUNNING;
            case "COMMITTED", "VISIBLE", "ABORTED", "UNKNOWN" -> LabelState.valueOf(state);
            default -> {
                if (!state.contains("Label [%s] has not found".formatted(label))) {
                    throw response.createOutage("The cluster did not return the state of batch " + label);
                }
                yield LabelState.NOT_FOUND;
            }
        };
    }

    private static void checkCommittedLoad(Parcel batch, DorisResponse response) {
        if (!response.getText("Label").equals(batch.label())) {
            throw new MillraceException(
                    "The cluster loaded batch %s under another label, as group commit does, so it could be loaded twice. Disable group commit for the table."
                            .formatted(batch.label()));
        }
        long totalRowCount = response.getLong("NumberTotalRows");
        if (totalRowCount != batch.rows()) {
            throw new MillraceException(
                    "The cluster loaded batch %s, but read %s instead of %d. Check the table before you resume the job."
                            .formatted(batch.label(), Wording.formatCount(totalRowCount, "row"), batch.rows()));
        }
    }

    private RowRejectedException createDataError(DorisResponse response, long filteredRowCount) {
        String errorLog = httpClient
                .readErrorLog(response.getText("ErrorURL"))
                .lines()
                .limit(ERROR_LOG_LINE_COUNT)
                .map(line -> line.substring(0, Math.min(line.length(), 500)))
                .collect(joining(" "));
        return new RowRejectedException(
                Wording.joinSentences("The cluster rejected a batch: " + response.getMessage(), errorLog),
                filteredRowCount);
    }

    private static InvalidJobException createRequestError(WritePlan plan, DorisResponse response) {
        return new InvalidJobException(Wording.joinSentences(
                "The cluster rejects the job's loads into table %s: %s"
                        .formatted(plan.table().name(), response.getMessage()),
                switch (LoadOutcome.of(response)) {
                    case NO_SEQUENCE_COLUMN ->
                        "ORDER BY requires a table with the property function_column.sequence_col";
                    case SEQUENCE_COLUMN_REQUIRED -> "Load the sequence column, and specify it in ORDER BY";
                    default -> null;
                }));
    }

    private static OutageException createInProgressError(Parcel batch) {
        return new OutageException("The cluster is still loading batch %s.".formatted(batch.label()));
    }

    private static String getDatabase(WritePlan plan) {
        return requireNonNull(plan.table().name().schema());
    }
}
