package io.millrace.sink.jdbc.mysql;

import static io.millrace.jdbc.IdentifierQuoter.BACKTICKS;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.MySqlConnector;
import io.millrace.jdbc.MySqlErrors;
import io.millrace.jdbc.SqlErrorCategory;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.dialect.DdlSyntax;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.dialect.SequenceUpdate;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.sink.jdbc.store.LedgerDdlSyntax;
import io.millrace.sink.jdbc.store.LedgerSql;
import io.millrace.sink.jdbc.store.StatementLimit;
import io.millrace.sink.jdbc.writer.AsyncRowWriter;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.sink.jdbc.writer.RowWriterFactory;
import io.millrace.sink.jdbc.writer.SuspectRowFinder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/// MySQL, MariaDB and servers that are compatible with them.
public final class MySqlDialect {
    private MySqlDialect() {}

    public static JdbcDialect create(String url, Properties credentials) {
        var connector = new MySqlConnector(url, credentials);
        return new JdbcDialect(
                connector,
                new MySqlSessionControl(url, connector),
                MySqlCatalog::new,
                new MySqlDdlSyntax(),
                new MySqlLedgerSql(),
                new MySqlWriterFactory());
    }

    /// Returns the statement that grants the session's user `privileges` on the quoted `table`.
    static String formatGrant(JdbcSession session, String privileges, String table) {
        String account = session.queryStrings("SELECT current_user()").getFirst();
        int separatorIndex = account.lastIndexOf('@');
        String user = BACKTICKS.quote(account.substring(0, separatorIndex));
        String host = BACKTICKS.quote(account.substring(separatorIndex + 1));
        return "GRANT %s ON %s TO %s@%s".formatted(privileges, table, user, host);
    }

    private static final class MySqlDdlSyntax implements DdlSyntax {
        private static final int MAX_DECIMAL_PRECISION = 65;
        private static final int MAX_DECIMAL_SCALE = 30;

        @Override
        public String formatType(Type type) {
            return switch (type) {
                // TIMESTAMP ends in 2038. A value with an offset is stored as local time in the job's time zone.
                case Type.Timestamp _ -> "DATETIME(6)";
                case Type.Json _ -> "JSON";
                case Type.Text _ -> "LONGTEXT";
                case Type.Binary _ -> "LONGBLOB";
                default -> DdlSyntax.super.formatType(type);
            };
        }

        @Override
        public String formatColumnType(ColumnDefinition column) {
            // MariaDB's UUID type rejects some versions and variants, and MySQL has none.
            if (column.subtype() == ColumnDefinition.Subtype.UUID && !column.isArray()) {
                return "CHAR(36)";
            }
            return column.getPortableType() instanceof Type.Decimal(int precision, int scale, boolean _)
                            && precision > 0
                            && scale >= 0
                            && scale <= precision
                    ? (precision <= MAX_DECIMAL_PRECISION && scale <= MAX_DECIMAL_SCALE
                            ? "DECIMAL(%d, %d)".formatted(precision, scale)
                            : formatType(Type.Text.UNLIMITED))
                    : formatType(column.getPortableType());
        }

        @Override
        public String formatKeyType(JdbcSession session, ColumnDefinition column, List<ColumnDefinition> key) {
            return MySqlKeyTypes.formatKeyType(
                    session,
                    formatColumnType(column),
                    key.stream().map(this::formatColumnType).toList());
        }

        @Override
        public Optional<String> findCreateGrant(JdbcSession session, TableName table) throws SQLException {
            return MySqlDdlPrivileges.findCreateGrant(session, table);
        }

        @Override
        public Optional<String> findAlterGrant(JdbcSession session, Table table) throws SQLException {
            return MySqlDdlPrivileges.findAlterGrant(session, table.name());
        }

        @Override
        public String getTableOptions() {
            return " ENGINE = InnoDB CHARACTER SET = utf8mb4";
        }

        /// A column inherits the table's character set, and `latin1` or `utf8mb3` holds only part of Unicode.
        @Override
        public String formatNewColumnOptions(JdbcSession session, TableName table, Type type) {
            boolean needsCharacterSet = type instanceof Type.Text
                    && session.queryStrings("""
                            SELECT table_collation FROM information_schema.tables
                            WHERE table_schema = ? AND table_name = ? AND table_collation LIKE 'utf8mb4%'""", table.schema(), table.name()).isEmpty();
            return needsCharacterSet ? " CHARACTER SET utf8mb4" : "";
        }

        /// `MODIFY` resets the attributes that it omits, so they are copied from the column's definition.
        @Override
        public String generateWidenColumn(JdbcSession session, TableName table, Column column, Type type) {
            String prefix = "  %s %s".formatted(BACKTICKS.quote(column.name()), column.typeName());
            String attributes = session.getHandle()
                    .select("SHOW CREATE TABLE " + BACKTICKS.quote(table))
                    .map((row, _) -> row.getString(2))
                    .one()
                    .lines()
                    .filter(line -> line.startsWith(prefix))
                    .map(line -> line.substring(prefix.length()).replaceFirst(",$", ""))
                    .findFirst()
                    .orElseThrow(() ->
                            new MillraceException("SHOW CREATE TABLE %s does not define column %s. Widen it manually."
                                    .formatted(table, Wording.quote(column.name()))));
            return "ALTER TABLE %s MODIFY %s %s%s"
                    .formatted(BACKTICKS.quote(table), BACKTICKS.quote(column.name()), formatType(type), attributes);
        }

        /// Finds the MariaDB sequence in the column's default. `AUTO_INCREMENT` advances automatically.
        @Override
        public Optional<SequenceUpdate> findSequenceUpdate(JdbcSession session, TableName table, String column) {
            return session.queryStrings("""
                    SELECT column_default FROM information_schema.columns
                    WHERE table_schema = ? AND table_name = ? AND column_name = ? AND column_default LIKE 'nextval(%`)'""", table.schema(), table.name(), column).stream()
                    .findFirst()
                    .map(call -> call.substring("nextval(".length(), call.length() - 1))
                    .map(sequence -> createSequenceUpdate(sequence, BACKTICKS.quote(table), BACKTICKS.quote(column)));
        }

        /// `SETVAL` accepts only a literal, and ignores a value that the sequence has passed.
        private static SequenceUpdate createSequenceUpdate(String sequence, String table, String column) {
            String escapedName = sequence.replace("\\", "\\\\").replace("'", "''");
            return new SequenceUpdate(
                    sequence,
                    "SELECT EXISTS (SELECT 1 FROM %s WHERE %s IS NOT NULL)".formatted(table, column),
                    List.of(
                            "SELECT FLOOR(IF((SELECT increment FROM %s) < 0, MIN(%s), MAX(%<s))) INTO @millrace_value FROM %s"
                                    .formatted(sequence, column, table),
                            "EXECUTE IMMEDIATE CONCAT('DO SETVAL(%s, ', @millrace_value, ')')".formatted(escapedName)));
        }
    }

    private static final class MySqlLedgerSql implements LedgerSql {
        /// Keys are binary strings, because even the binary collations ignore trailing spaces.
        @Override
        public LedgerDdlSyntax getDdlSyntax(JdbcSession session) {
            return new LedgerDdlSyntax(
                    "CREATE TABLE IF NOT EXISTS",
                    "BIGINT",
                    "VARBINARY(3000)",
                    "LONGTEXT",
                    "BOOLEAN",
                    "LONGBLOB",
                    false,
                    " ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET = utf8mb4");
        }

        /// `information_schema` hides a table from a user without privileges, so the ledger would appear to have no
        /// jobs.
        @Override
        public boolean tableExists(JdbcSession session, @Nullable String schema, String name) throws SQLException {
            try {
                session.execute("SELECT 1 FROM %s WHERE 1 = 0".formatted(qualifyTableName(schema, name)));
                return true;
            } catch (SQLException e) {
                if (e.getErrorCode() == MySqlErrors.NO_SUCH_TABLE || e.getErrorCode() == MySqlErrors.NO_SUCH_DATABASE) {
                    return false;
                }
                throw e;
            }
        }

        /// The column `privileges` includes those of roles and of wider scopes.
        @Override
        public boolean isReadOnlyUser(JdbcSession session) {
            return session.queryStrings(
                            "SELECT max(privileges LIKE '%insert%') FROM information_schema.columns WHERE table_schema = database() HAVING count(*) > 0")
                    .contains("0");
        }

        @Override
        public String qualifyTableName(@Nullable String schema, String name) {
            return schema == null ? name : BACKTICKS.quote(schema) + "." + name;
        }

        /// The variables are global. Crash recovery rolls back a transaction that the binary log has lost.
        @Override
        public Optional<String> findDurabilityRisk(JdbcSession session) {
            Map<String, String> variables = session.queryMap(
                    "SHOW GLOBAL VARIABLES WHERE variable_name IN ('innodb_flush_log_at_trx_commit', 'log_bin', 'sync_binlog')");
            var names = new ArrayList<String>();
            if (variables.getOrDefault("innodb_flush_log_at_trx_commit", "1").matches("[02]")) {
                names.add("innodb_flush_log_at_trx_commit");
            }
            if ("ON".equals(variables.get("log_bin"))
                    && !variables.getOrDefault("sync_binlog", "1").equals("1")) {
                names.add("sync_binlog");
            }
            return names.isEmpty()
                    ? Optional.empty()
                    : Optional.of("The server does not flush each commit. Have an administrator set %s to 1."
                            .formatted(String.join(" and ", names)));
        }

        /// An application's driver may send every byte as two hexadecimal digits.
        @Override
        public StatementLimit readStatementLimit(JdbcSession session) throws SQLException {
            return new StatementLimit(
                    "the server's max_allowed_packet",
                    session.execute("SELECT @@max_allowed_packet"),
                    session.isPooled() ? _ -> true : MySqlWriter::isEscaped);
        }

        @Override
        public List<String> generateGrants(JdbcSession session, @Nullable String schema, List<String> tables) {
            return tables.stream()
                    .map(table -> formatGrant(session, "SELECT, INSERT, UPDATE, DELETE", table))
                    .toList();
        }
    }

    private static final class MySqlWriterFactory implements RowWriterFactory {
        @Override
        public RowWriter createWriter(JdbcSession session, WritePlan plan) throws SQLException {
            return new AsyncRowWriter(new MySqlWriter(session, plan), plan);
        }

        @Override
        public RowUpdater createUpdater(JdbcSession session, WritePlan plan) throws SQLException {
            return new MySqlWriter(session, plan).toUpdater();
        }

        @Override
        public void validatePlan(JdbcSession session, WritePlan plan) throws SQLException {
            try {
                var insert = MySqlInsert.of(session, plan);
                session.execute(insert.formatEmptyInsert());
                if (plan.hasDeletions()) {
                    session.execute("DELETE FROM %s WHERE 1 = 0".formatted(insert.formatTarget()));
                }
            } catch (SQLException e) {
                if (MySqlErrors.classifyError(e) != SqlErrorCategory.ACCESS_DENIED) {
                    throw e;
                }
                TableName table = plan.table().name();
                String privileges = plan.mode() == WriteMode.INSERT
                        ? "INSERT"
                        : "SELECT, INSERT, UPDATE" + (plan.hasDeletions() ? ", DELETE" : "");
                String grant = formatGrant(session, privileges, BACKTICKS.quote(table));
                throw new InvalidJobException(
                        "This user is missing privileges to load table %s.".formatted(table),
                        TableCatalog.createStatementRemediation("To grant them, have an administrator run", grant),
                        e);
            }
        }

        @Override
        public String describeWriteMethod(JdbcSession session, WritePlan plan) {
            return "the driver's bulk batches of INSERT"
                    + (plan.mode() == WriteMode.INSERT ? "" : " ... ON DUPLICATE KEY UPDATE");
        }

        @Override
        public BitSet findSuspectRows(
                JdbcSession session, WritePlan plan, Chunk chunk, int startRow, int endRow, SQLException cause)
                throws SQLException {
            return new SuspectRowFinder(session, plan, new MySqlConstraintCatalog(session, plan.table()))
                    .findSuspectRows(chunk, startRow, endRow, cause);
        }

        @Override
        public boolean supportsPartitions() {
            return true;
        }
    }
}
