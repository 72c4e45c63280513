package io.millrace.server.console;

import com.google.common.base.Strings;
import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.Reject;
import io.millrace.core.Millrace;
import io.millrace.core.monitoring.RejectedRowDetail;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Reads a job's rejected rows: a page of excerpts, or one entire row.
record RejectQueries(Millrace millrace) {
    private static final int PAGE_SIZE = 20;
    /// The maximum number of code points of a row's invalid field, and of the text on each side of it, in a page.
    private static final int MAX_PART_LENGTH = 120;

    /// Selects a page.
    ///
    /// @param table the table of the rows, or an empty string for all tables
    /// @param maxId the id of the page's first row, or an empty string for the first page
    record PageRequest(String job, String table, String maxId) {}

    record RowRequest(String job, String id) {}

    /// The rows of a page, newest first.
    ///
    /// @param nextMaxId the `maxId` of the next page, or `null` if this page is the last
    record Page(List<RejectView> rejects, @Nullable String nextMaxId) {}

    record RejectView(
            String id, long epochMillis, @Nullable String table, String location, String reason, RowText text) {}

    /// The text of a row, split around its invalid field.
    ///
    /// @param field `null` if the location of the invalid field is unknown; then `prefix` is the row
    record RowText(String prefix, @Nullable String field, String suffix, boolean isExcerpt) {
        static RowText of(RejectedRowDetail detail) {
            String row = detail.row();
            RejectedRowDetail.Span span = detail.invalidField();
            if (span == null) {
                return new RowText(row, null, "", false);
            }
            int startIndex = row.offsetByCodePoints(0, span.start());
            int endIndex = row.offsetByCodePoints(startIndex, span.length());
            return new RowText(
                    row.substring(0, startIndex), row.substring(startIndex, endIndex), row.substring(endIndex), false);
        }

        RowText createExcerpt() {
            var excerpt = field == null
                    ? new RowText(truncateEnd(prefix), null, "", false)
                    : new RowText(truncateStart(prefix), truncateEnd(field), truncateEnd(suffix), false);
            return new RowText(excerpt.prefix, excerpt.field, excerpt.suffix, !excerpt.equals(this));
        }
    }

    Page getPage(PageRequest request) {
        List<RejectedRowDetail> details = millrace.getReporter()
                .inspectJob(request.job())
                .listNewestRejects(
                        Strings.emptyToNull(request.table()), Strings.emptyToNull(request.maxId()), PAGE_SIZE + 1);
        return new Page(
                details.stream().limit(PAGE_SIZE).map(RejectQueries::createView).toList(),
                details.size() > PAGE_SIZE ? details.getLast().reject().id() : null);
    }

    RowText getRow(RowRequest request) {
        return millrace.getReporter().inspectJob(request.job()).listNewestRejects(null, request.id(), 1).stream()
                .filter(detail -> detail.reject().id().equals(request.id()))
                .findFirst()
                .map(RowText::of)
                .orElseThrow(() -> new InvalidJobException("The rejected row has been replayed or purged."));
    }

    static String truncateEnd(String text) {
        return exceedsLimit(text) ? text.substring(0, text.offsetByCodePoints(0, MAX_PART_LENGTH)) + "…" : text;
    }

    private static String truncateStart(String text) {
        return exceedsLimit(text)
                ? "…" + text.substring(text.offsetByCodePoints(text.length(), -MAX_PART_LENGTH))
                : text;
    }

    private static boolean exceedsLimit(String text) {
        return text.codePointCount(0, text.length()) > MAX_PART_LENGTH;
    }

    private static RejectView createView(RejectedRowDetail detail) {
        Reject reject = detail.reject();
        return new RejectView(
                reject.id(),
                reject.time().toEpochMilli(),
                detail.table(),
                "%s %s, line %d".formatted(reject.split().id(), reject.location(), reject.line()),
                reject.reason(),
                RowText.of(detail).createExcerpt());
    }
}
