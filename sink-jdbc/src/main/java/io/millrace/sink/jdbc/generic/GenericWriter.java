package io.millrace.sink.jdbc.generic;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.jdbc.NestedLiteralParser;
import io.millrace.jdbc.NestedType;
import io.millrace.jdbc.SqlErrorCategory;
import io.millrace.json.JsonValue;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.BatchUpdater;
import io.millrace.sink.jdbc.writer.KeyListStatements;
import io.millrace.sink.jdbc.writer.NestedLiterals;
import io.millrace.sink.jdbc.writer.ParameterBinder;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Inserts with JDBC batches. In the modes `IGNORE` and `REPLACE` it writes row by row, since a driver need not report
/// the update counts of a batch.
final class GenericWriter implements RowWriter, KeyListStatements.Binder {
    private static final int KEYS_PER_DELETE = 256;
    private static final int MAX_VARIANT_COUNT = 64;
    private static final String UNIQUE_VIOLATION = "23505";
    private static final String H2_PARENT_MISSING = "23506";

    private record BoundStatement(PreparedStatement statement, List<Integer> columns) {}

    private record Variant(BoundStatement insert, List<BoundStatement> matchStatements) {}

    private final WritePlan plan;
    private final JdbcSession session;
    private final GenericStatements statements;

    /// Keyed by the columns for which the statements have `DEFAULT` instead of a parameter.
    private final Map<Set<String>, Variant> variants = new HashMap<>();
    private final KeyListStatements keyStatements;
    private long droppedCount;

    GenericWriter(JdbcSession session, WritePlan plan) throws SQLException {
        this.plan = plan;
        this.session = session;
        statements = new GenericStatements(session, plan);
        IdentifierQuoter quoter = session.getQuoter();
        keyStatements = new KeyListStatements(
                session, plan, quoter, quoter.quote(plan.table().name()), this);
    }

    private BoundStatement prepareStatement(GenericStatements.Template template) throws SQLException {
        return new BoundStatement(session.getConnection().prepareStatement(template.sql()), template.columns());
    }

    private Variant getVariant(Set<String> defaultColumns) throws SQLException {
        Variant variant = variants.get(defaultColumns);
        if (variant == null) {
            if (variants.size() == MAX_VARIANT_COUNT) {
                close();
            }
            variant = new Variant(prepareStatement(statements.createInsert(defaultColumns)), new ArrayList<>());
            variants.put(defaultColumns, variant);
            for (GenericStatements.Template match : statements.createMatchStatements(defaultColumns)) {
                variant.matchStatements().add(prepareStatement(match));
            }
        }
        return variant;
    }

    private Set<String> findDefaultColumns(Chunk chunk, int row) {
        return IntStream.range(0, chunk.width())
                .filter(column -> chunk.vector(column).isAbsent(row))
                .mapToObj(plan.columns()::get)
                .filter(column -> column.fill() != Column.Fill.NULL)
                .map(Column::name)
                .collect(toSet());
    }

    /// Inserts are batched by statement, so rows that take different defaults are reordered.
    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        boolean needsDefaults = plan.needsDefaults(chunk, startRow, endRow);
        var batches = new LinkedHashMap<Set<String>, List<Integer>>();
        for (int row = startRow; row < endRow; row++) {
            Set<String> defaultColumns = needsDefaults ? findDefaultColumns(chunk, row) : Set.of();
            if (!statements.needsKeyLookup()) {
                batches.computeIfAbsent(defaultColumns, _ -> new ArrayList<>()).add(row);
            } else if (!applyToStoredRow(getVariant(defaultColumns), chunk, row)) {
                insertOrResolveConflict(getVariant(defaultColumns), chunk, row);
            }
        }
        for (var batch : batches.entrySet()) {
            BoundStatement insert = getVariant(batch.getKey()).insert();
            for (int row : batch.getValue()) {
                bind(insert, chunk, row).addBatch();
            }
            insert.statement().executeBatch();
        }
    }

    /// Returns an updater that binds values as this writer does.
    RowUpdater toUpdater() {
        return new BatchUpdater(keyStatements, plan.key().size() == 1 ? KEYS_PER_DELETE : 1) {

            @Override
            public void close() {}
        };
    }

    /// Not every planner uses an index for a long disjunction.
    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return keyStatements.deleteRows(chunk, rows, keyStatements.usesInList() ? KEYS_PER_DELETE : 1);
    }

    private boolean applyToStoredRow(Variant variant, Chunk chunk, int row) throws SQLException {
        for (BoundStatement match : variant.matchStatements()) {
            if (applyToStoredRow(match, chunk, row)) {
                return true;
            }
        }
        return false;
    }

    /// If a stored row has the same key, drops the new row or updates the stored one, and returns `true`.
    private boolean applyToStoredRow(BoundStatement matchStatement, Chunk chunk, int row) throws SQLException {
        PreparedStatement statement = bind(matchStatement, chunk, row);
        if (!statement.execute()) {
            return statement.getUpdateCount() > 0;
        }
        try (ResultSet resultSet = statement.getResultSet()) {
            boolean keyExists = resultSet.next();
            droppedCount += keyExists && plan.mode() == WriteMode.IGNORE ? 1 : 0;
            return keyExists;
        }
    }

    private void insertOrResolveConflict(Variant variant, Chunk chunk, int row) throws SQLException {
        try {
            bind(variant.insert(), chunk, row).executeUpdate();
        } catch (SQLException e) {
            // A key that takes a default cannot be looked up.
            if (plan.mode() == WriteMode.IGNORE
                    && UNIQUE_VIOLATION.equals(e.getSQLState())
                    && plan.needsDefaults(chunk, row, row + 1)) {
                droppedCount++;
                return;
            }
            // Another worker may have committed the key since the lookup.
            if (session.getConnector().classifyError(e) != SqlErrorCategory.DATA
                    || !applyToStoredRow(variant, chunk, row)) {
                throw e;
            }
        }
    }

    private PreparedStatement bind(BoundStatement boundStatement, Chunk chunk, int row) throws SQLException {
        int index = 0;
        for (int column : boundStatement.columns()) {
            bind(boundStatement.statement(), ++index, chunk, row, column);
        }
        return boundStatement.statement();
    }

    @Override
    public String formatParameter(String column) {
        return statements.formatParameter(column);
    }

    @Override
    public void bind(PreparedStatement statement, int index, Chunk chunk, int row, int column) throws SQLException {
        ColumnVector vector = chunk.vector(column);
        Column target = plan.columns().get(column);
        if (statements.isTextTimestamp(target)) {
            statement.setString(
                    index, vector.isNull(row) ? null : OracleTimestamps.formatValue(target, vector.getLong(row)));
        } else if (vector.isNull(row)) {
            statement.setNull(index, getNullType(vector.type()));
        } else if (vector.type() instanceof Type.Timestamp timestamp && timestamp.zoned()) {
            statement.setObject(
                    index, ParameterBinder.toLocalDateTime(vector.getLong(row)).atOffset(ZoneOffset.UTC));
        } else if (vector.type() instanceof Type.Other && target.typeName().contains(" ARRAY")) {
            String text = ValueText.of(vector, row);
            statement.setObject(
                    index,
                    JsonValue.parse(NestedLiterals.convertBracesToBrackets(text))
                                            .or(() -> NestedLiteralParser.parse(
                                                    text, new NestedType.ListOf(new NestedType.Scalar("text"))))
                                            .orElse(null)
                                    instanceof JsonValue.JsonArray array
                            ? toArrayElement(array)
                            : text);
        } else {
            ParameterBinder.bindValue(statement, index, vector, row);
        }
    }

    /// Scalar elements remain strings, which the database validates and converts.
    private static @Nullable Object toArrayElement(JsonValue value) {
        return switch (value) {
            case JsonValue.Null _ -> null;
            case JsonValue.Scalar scalar -> scalar.text();
            case JsonValue.JsonObject object -> object.json();
            case JsonValue.JsonArray array ->
                array.items().stream()
                        .<@Nullable Object>map(GenericWriter::toArrayElement)
                        .toArray();
        };
    }

    /// Some drivers reject a NULL whose type is incompatible with the column.
    private static int getNullType(Type type) {
        return switch (type) {
            case Type.Bool _ -> Types.BIT;
            case Type.Int _ -> Types.BIGINT;
            case Type.WideInt _, Type.Decimal _ -> Types.DECIMAL;
            case Type.Real _ -> Types.DOUBLE;
            case Type.Binary _ -> Types.VARBINARY;
            case Type.Date _ -> Types.DATE;
            case Type.Time _ -> Types.TIME;
            case Type.Timestamp _ -> Types.TIMESTAMP;
            case Type.Text _, Type.Json _, Type.Other _ -> Types.VARCHAR;
        };
    }

    @Override
    public long flush() {
        long count = droppedCount;
        droppedCount = 0;
        return count;
    }

    @Override
    public void discardPendingRows() throws SQLException {
        droppedCount = 0;
        for (Variant variant : variants.values()) {
            variant.insert().statement().clearBatch();
        }
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) {
        RowError.Kind kind =
                H2_PARENT_MISSING.equals(e.getSQLState()) ? RowError.Kind.MISSING_PARENT : RowError.Kind.INVALID_DATA;
        String reason = session.getConnector().formatError(e);
        // JDBC has no field for the column of an error, but drivers quote the name of a missing required column.
        String column = plan.getMissingRequiredColumns().stream()
                .filter(name -> reason.contains('"' + name + '"') || reason.contains("'" + name + "'"))
                .findFirst()
                .orElse(null);
        return new RowError(reason, OptionalInt.empty(), column, kind);
    }

    @Override
    public void close() throws SQLException {
        for (Variant variant : variants.values()) {
            variant.insert().statement().close();
            for (BoundStatement match : variant.matchStatements()) {
                match.statement().close();
            }
        }
        variants.clear();
    }
}
