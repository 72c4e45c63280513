package io.millrace.sink.jdbc.duckdb;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.joining;

import io.millrace.api.Wording;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.writer.SqlFragments;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Queries the staging table for the rows that the target table would reject.
///
/// DuckDB has no savepoints, so an error rolls back the whole transaction. That still happens for the violations that
/// are not checked here: those of expression indexes, of triggers, and of columns that are not loaded.
final class DuckDbConstraintChecker {
    /// One constraint or cast that a row can violate.
    ///
    /// @param violationQuery selects the ordinals of the violating rows
    private record Check(String violationQuery, RowError error, Certainty certainty) {}

    /// When a row that a [Check] selects is certainly invalid.
    private enum Certainty {
        /// Regardless of the other staged rows.
        ALWAYS,
        /// If the staged rows that precede it are written.
        AFTER_VALID_ROWS,
        /// Only if it is the only staged row.
        ALONE
    }

    private final JdbcSession session;
    private final WritePlan plan;
    private final DuckDbStagingTable stagingTable;
    private final List<Check> checks = new ArrayList<>();
    /// Whether a row can violate a constraint through the default of a column that is not loaded.
    private boolean hasUnloadedConstraint;

    DuckDbConstraintChecker(JdbcSession session, WritePlan plan, DuckDbStagingTable stagingTable) throws SQLException {
        this.session = session;
        this.plan = plan;
        this.stagingTable = stagingTable;
        stagingTable.getColumns().stream()
                .filter(DuckDbColumnAppender::needsCast)
                .forEach(this::addCastCheck);
        var catalog = new DuckDbCatalog(session);
        for (DuckDbCatalog.Constraint constraint :
                catalog.readConstraints(plan.table().name())) {
            if (plan.getColumnNames().containsAll(constraint.columns())) {
                addConstraintCheck(catalog, constraint);
            } else {
                hasUnloadedConstraint = true;
            }
        }
        SqlFragments.listRejectingKeys(plan).forEach(this::addUniqueKeyChecks);
    }

    /// Throws [RowValidationException] for the first invalid row.
    ///
    /// @param startRow the index in the chunk of the first staged row
    void checkStagedRows(int startRow) throws SQLException {
        for (Map.Entry<Integer, Check> violation :
                queryViolations(checks, " LIMIT 1").entrySet()) {
            Check check = violation.getValue();
            throw new RowValidationException(check.error()
                    .withRow(
                            check.certainty() == Certainty.ALONE
                                    ? OptionalInt.empty()
                                    : OptionalInt.of(startRow + violation.getKey())));
        }
    }

    /// Returns by ordinal the errors of the staged rows that are certainly invalid. It may delete staged rows.
    ///
    /// @param hasUnstagedChanges whether changes that are not staged, such as deletions, may release a unique value
    Map<Integer, RowError> findInvalidRows(boolean hasUnstagedChanges) throws SQLException {
        var catalog = new DuckDbCatalog(session);
        if (catalog.hasTriggers(plan.table().name())) {
            return Map.of();
        }
        Map<Integer, Check> violations = queryViolations(
                checks.stream()
                        .filter(check -> check.certainty() == Certainty.ALWAYS)
                        .toList(),
                "");
        List<List<String>> keys = SqlFragments.listRejectingKeys(plan);
        if (!keys.isEmpty() && !hasUnstagedChanges) {
            if (!violations.isEmpty()) {
                stagingTable.deleteRows(violations.keySet());
            }
            boolean isFullyChecked = !hasUnloadedConstraint
                    && plan.getMissingRequiredColumns().isEmpty()
                    && catalog.countUniqueIndexes(plan.table().name())
                            == SqlFragments.listLoadedKeys(plan).size();
            violations.putAll(queryViolations(
                    keys.stream()
                            .flatMap(key -> createDuplicateChecks(key, isFullyChecked).stream())
                            .toList(),
                    ""));
        }
        return violations.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, violation -> violation.getValue().error()));
    }

    /// Returns the checks for a duplicate `key` of a row that certainly keeps its value.
    ///
    /// @param isFullyChecked whether a row that no check selects is certainly written
    private List<Check> createDuplicateChecks(List<String> key, boolean isFullyChecked) {
        List<Check> uncertainChecks = checks.stream()
                .filter(check -> check.certainty() != Certainty.ALWAYS)
                .toList();
        if (isFullyChecked && uncertainChecks.size() == 1) {
            // The first row of each key is written, so the check for a repeated key needs no join.
            return uncertainChecks;
        }
        var conditions = new ArrayList<String>();
        String isSameKey = stagingTable.formatKeyEquality(key, "s", "t");
        if (plan.mode() == WriteMode.REPLACE) {
            conditions.add("EXISTS (FROM %s t WHERE %s AND NOT EXISTS (FROM %s u WHERE %s))"
                    .formatted(
                            stagingTable.getTarget(),
                            isSameKey,
                            stagingTable.formatTypedRows("TRY_CAST"),
                            stagingTable.formatKeyEquality(plan.key(), "u", "t")));
        }
        if (isFullyChecked) {
            conditions.add("EXISTS (FROM (%s) t WHERE %s AND t.%s < s.%<s)"
                    .formatted(selectFinalInserts(uncertainChecks), isSameKey, DuckDbStagingTable.ORDINAL));
        }
        return conditions.stream()
                .map(condition -> new Check(selectStagedRows(condition), createDuplicateError(key), Certainty.ALWAYS))
                .toList();
    }

    /// Returns the query for the staged rows that no check selects, that replace no row, and that no row replaces.
    private String selectFinalInserts(List<Check> uncertainChecks) {
        String uncertainRows = uncertainChecks.stream()
                .map(check -> "SELECT %s FROM (%s)".formatted(DuckDbStagingTable.ORDINAL, check.violationQuery()))
                .collect(joining(" UNION ALL "));
        String isUnselected = "%s NOT IN (%s)".formatted(DuckDbStagingTable.ORDINAL, uncertainRows);
        if (plan.mode() != WriteMode.REPLACE) {
            return selectStagedRows(isUnselected);
        }
        return "%s QUALIFY count(*) OVER (PARTITION BY %s) = 1 AND %s"
                .formatted(
                        selectStagedRows("NOT EXISTS (FROM %s t WHERE %s)"
                                .formatted(
                                        stagingTable.getTarget(),
                                        stagingTable.formatKeyEquality(plan.key(), "s", "t"))),
                        ANSI.quoteAll(plan.key()),
                        isUnselected);
    }

    /// Returns by ordinal the first of `selectedChecks` that each staged row violates.
    private Map<Integer, Check> queryViolations(List<Check> selectedChecks, String limitClause) throws SQLException {
        var violations = new HashMap<Integer, Check>();
        if (selectedChecks.isEmpty()) {
            return violations;
        }
        String query = IntStream.range(0, selectedChecks.size())
                .mapToObj(index -> "SELECT %s, %s FROM (%s)"
                        .formatted(
                                DuckDbStagingTable.ORDINAL,
                                index,
                                selectedChecks.get(index).violationQuery()))
                .collect(joining(" UNION ALL ", "FROM (", ") ORDER BY ALL" + limitClause));
        try (Statement statement = session.getConnection().createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                violations.putIfAbsent(rows.getInt(1), selectedChecks.get(rows.getInt(2)));
            }
        }
        return violations;
    }

    /// Uses `try`, because `TRY_CAST` would replace an invalid list element with NULL.
    private void addCastCheck(DuckDbColumnAppender column) {
        String violationQuery = "FROM %s WHERE %s IS NOT NULL AND try(%s) IS NULL"
                .formatted(DuckDbStagingTable.QUALIFIED_NAME, ANSI.quote(column.getName()), column.formatCast("CAST"));
        String reason = Wording.joinSentences("the value is not a valid " + column.getTypeName());
        checks.add(new Check(
                violationQuery, new RowError(reason, OptionalInt.empty(), column.getName()), Certainty.ALWAYS));
    }

    private void addConstraintCheck(DuckDbCatalog catalog, DuckDbCatalog.Constraint constraint) throws SQLException {
        String reason = Wording.joinSentences("the row violates the constraint " + constraint.text());
        String parent = constraint.parent();
        if (parent == null) {
            checks.add(new Check(
                    selectStagedRows("NOT coalesce(try(%s)::BOOLEAN, true)".formatted(constraint.expression())),
                    new RowError(reason),
                    Certainty.ALWAYS));
            return;
        }
        TableName table = plan.table().name();
        String referenceCondition = IntStream.range(0, constraint.columns().size())
                .mapToObj(i -> "s.%s = p.%s"
                        .formatted(
                                ANSI.quote(constraint.columns().get(i)),
                                ANSI.quote(constraint.parentColumns().get(i))))
                .collect(joining(" AND "));
        String isOrphan = "NOT (%s) AND NOT EXISTS (FROM %s p WHERE %s)"
                .formatted(
                        DuckDbStagingTable.formatHasNull(constraint.columns()),
                        catalog.qualifyName(new TableName(table.schema(), parent)),
                        referenceCondition);
        if (plan.mode() == WriteMode.IGNORE) {
            // A row that is dropped as a duplicate needs no parent.
            isOrphan += SqlFragments.listLoadedKeys(plan).stream()
                    .map(key -> " AND NOT EXISTS (FROM %s t WHERE %s)"
                            .formatted(stagingTable.getTarget(), stagingTable.formatKeyEquality(key, "s", "t")))
                    .collect(joining());
        }
        var error = new RowError(reason, OptionalInt.empty(), null, RowError.Kind.MISSING_PARENT);
        boolean isSelfReference = parent.equalsIgnoreCase(table.name());
        List<List<String>> keys = SqlFragments.listLoadedKeys(plan);
        boolean dropsDuplicates = plan.mode() == WriteMode.IGNORE && !keys.isEmpty();
        if (dropsDuplicates && !isSelfReference) {
            // No earlier row can make the first row of each key a duplicate.
            String isFirst = keys.stream()
                    .map(key -> DuckDbStagingTable.formatIsFirst(key, DuckDbStagingTable.ORDINAL))
                    .collect(joining(" AND "));
            String firstRows = "FROM %s s QUALIFY %s".formatted(stagingTable.formatTypedRows("TRY_CAST"), isFirst);
            checks.add(new Check("FROM (%s) s WHERE %s".formatted(firstRows, isOrphan), error, Certainty.ALWAYS));
        }

        checks.add(new Check(
                selectStagedRows(isOrphan),
                error,
                isSelfReference || dropsDuplicates ? Certainty.ALONE : Certainty.ALWAYS));
    }

    /// In `REPLACE` mode, a row may reuse a unique value of its own previous version, or one that another row releases.
    private void addUniqueKeyChecks(List<String> key) {
        boolean isReplace = plan.mode() == WriteMode.REPLACE;
        String conflictCondition = stagingTable.formatKeyEquality(key, "s", "t")
                + (isReplace
                        ? " AND (%s) IS NOT TRUE".formatted(stagingTable.formatKeyEquality(plan.key(), "s", "t"))
                        : "");
        RowError error = createDuplicateError(key);
        checks.add(new Check(
                selectStagedRows("EXISTS (FROM %s t WHERE %s)".formatted(stagingTable.getTarget(), conflictCondition)),
                error,
                isReplace ? Certainty.ALONE : Certainty.ALWAYS));
        String stagedConflictQuery = isReplace
                ? selectStagedRows("EXISTS (FROM %s t WHERE %s AND t.%s < s.%<s)"
                        .formatted(
                                stagingTable.formatTypedRows("TRY_CAST"),
                                conflictCondition,
                                DuckDbStagingTable.ORDINAL))
                : "FROM %s s QUALIFY NOT %s"
                        .formatted(
                                stagingTable.formatTypedRows("TRY_CAST"),
                                DuckDbStagingTable.formatIsFirst(key, DuckDbStagingTable.ORDINAL));
        checks.add(new Check(stagedConflictQuery, error, isReplace ? Certainty.ALONE : Certainty.AFTER_VALID_ROWS));
    }

    private static RowError createDuplicateError(List<String> key) {
        return new RowError(Wording.joinSentences(
                "the row has a duplicate value in the unique key (%s)".formatted(String.join(", ", key))));
    }

    private String selectStagedRows(String condition) {
        return "FROM %s s WHERE %s".formatted(stagingTable.formatTypedRows("TRY_CAST"), condition);
    }
}
