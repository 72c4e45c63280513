package io.millrace.format.csv;

import static io.millrace.format.csv.CsvOptions.ENCLOSURE;
import static io.millrace.format.csv.CsvOptions.SKIP_HEADER;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// Detects the delimiter if no header matches a table: the one under which the most rows have the same field count.
///
/// @param samples the start of a file, or of each split of a stream
record DelimiterDetector(List<CsvSample> samples) {
    /// The non-blank rows of the samples under one dialect.
    ///
    /// @param firstRows the first row of each sample
    /// @param fieldCount the most frequent field count
    record Candidate(Settings dialect, List<CsvSample.Row> rows, List<CsvSample.Row> firstRows, int fieldCount) {
        List<CsvSample.Row> getRowsWithFieldCount() {
            return rows.stream().filter(this::hasFieldCount).toList();
        }

        boolean hasFieldCount(CsvSample.Row row) {
            return row.fields().size() == fieldCount;
        }

        /// A delimiter that does not occur produces rows of one field, which rank below a nearly consistent split.
        long getScore() {
            return fieldCount == 1 ? 0 : 2L * getRowsWithFieldCount().size() - rows.size();
        }

        String getDelimiter() {
            return dialect.get(CsvOptions.FIELD_DELIMITER).substring(0, 1);
        }
    }

    /// Selects the dialect with the highest score.
    ///
    /// @param expectedFieldCount the table's column count, or 0 if there is no table
    /// @throws InvalidJobException if another delimiter splits the rows nearly as consistently
    Candidate selectDialect(int expectedFieldCount) {
        List<Candidate> allCandidates = samples.getFirst().getCandidateDialects().stream()
                .map(this::readCandidate)
                .filter(candidate -> !candidate.rows().isEmpty())
                .toList();
        List<Candidate> matching = allCandidates.stream()
                .filter(candidate -> candidate.fieldCount() == expectedFieldCount)
                .toList();
        List<Candidate> candidates = matching.isEmpty() ? allCandidates : matching;
        Candidate best = candidates.stream()
                .reduce((left, right) -> right.getScore() > left.getScore() ? right : left)
                .orElseThrow(() -> samples.getFirst().getUserSettings().get(SKIP_HEADER) == 0
                        ? new InvalidJobException("The input is empty.")
                        : new InvalidJobException(
                                "The input has no line after those that SKIP_HEADER skips.",
                                List.of(CsvError.SET_SKIP_HEADER)));
        for (Candidate other : candidates) {
            if (!other.getDelimiter().equals(best.getDelimiter())
                    && other.getScore() > 0
                    && 10 * other.getScore() >= 9 * best.getScore()
                    && other.firstRows().stream().allMatch(other::hasFieldCount)) {
                throw new InvalidJobException(
                        "The delimiter is ambiguous: both %s and %s produce a consistent field count."
                                .formatted(Wording.quote(best.getDelimiter()), Wording.quote(other.getDelimiter())),
                        List.of(Remediation.setOption(
                                "To choose the delimiter", CsvOptions.FIELD_DELIMITER.name(), "")));
            }
        }
        return best;
    }

    /// A stray quote can enclose most of the sample, in which case the rows are parsed without a quote character.
    private Candidate readCandidate(Settings dialect) {
        Candidate quoted = readRows(dialect, dialect);
        if (quoted.rows().isEmpty()
                || (quoted.getRowsWithFieldCount().size() > 1
                        && !quoted.getDelimiter().equals("\t"))) {
            return quoted;
        }
        Candidate unquoted = readRows(dialect, dialect.with(ENCLOSURE.name(), ""));
        return unquoted.getScore() > quoted.getScore()
                        && unquoted.firstRows().equals(quoted.firstRows())
                        && unquoted.firstRows().stream().allMatch(unquoted::hasFieldCount)
                ? unquoted
                : quoted;
    }

    private Candidate readRows(Settings dialect, Settings parseSettings) {
        int maxRowCount = Math.ceilDiv(CsvSample.MAX_ROWS, samples.size()) + 1;
        List<List<CsvSample.Row>> rowsBySample = samples.stream()
                .map(sample ->
                        sample.readRows(parseSettings, sample.getUserSettings().get(SKIP_HEADER), maxRowCount).stream()
                                .filter(row -> row.countNonBlankFields() > 0)
                                .toList())
                .toList();
        List<CsvSample.Row> rows = rowsBySample.stream().flatMap(List::stream).toList();
        Optional<Integer> fieldCount =
                rows.stream().collect(groupingBy(row -> row.fields().size(), counting())).entrySet().stream()
                        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                        .map(Map.Entry::getKey);
        return new Candidate(
                dialect,
                rows,
                rowsBySample.stream()
                        .flatMap(sampleRows -> sampleRows.stream().limit(1))
                        .toList(),
                fieldCount.orElse(1));
    }
}
