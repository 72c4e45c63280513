package io.millrace.sink.jdbc.postgres;

import static java.util.stream.Collectors.joining;

import io.millrace.api.InvalidJobException;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.sink.jdbc.writer.SqlFragments;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Checks that the session's user has the privileges that a plan requires.
final class PostgresPrivileges {
    private final JdbcSession session;
    private final WritePlan plan;
    private final List<String> missingPrivileges = new ArrayList<>();

    PostgresPrivileges(JdbcSession session, WritePlan plan) {
        this.session = session;
        this.plan = plan;
    }

    /// Returns the session's user as a quoted identifier.
    static String getCurrentUser(JdbcSession session) {
        return session.queryStrings("SELECT quote_ident(current_user)").getFirst();
    }

    static Optional<String> findCreateGrant(JdbcSession session, String schema) {
        return session.queryStrings("""
                SELECT format('GRANT USAGE, CREATE ON SCHEMA %I TO %I', nspname, current_user) FROM pg_namespace
                WHERE nspname = ? AND NOT (has_schema_privilege(oid, 'USAGE') AND has_schema_privilege(oid, 'CREATE'))""", schema).stream().findFirst();
    }

    /// Only the members of the role that owns a table may alter it.
    static Optional<String> findAlterGrant(JdbcSession session, Table table) {
        return session.queryStrings("""
                SELECT format('ALTER TABLE %s OWNER TO %I', oid::regclass, current_user) FROM pg_class
                WHERE oid = ?::oid AND NOT pg_has_role(relowner, 'USAGE')""", table.id()).stream().findFirst();
    }

    /// Throws an [InvalidJobException] with the `GRANT` statements as its remediation if any privilege is missing.
    void checkPrivileges(boolean isStaged) {
        String tableId = plan.table().id();
        addMissingPrivileges("""
                SELECT 'USAGE ON SCHEMA ' || relnamespace::regnamespace FROM pg_class
                WHERE oid = ?::oid AND NOT has_schema_privilege(relnamespace, 'USAGE')""", tableId);
        addMissingColumnPrivileges("INSERT", SqlFragments.listInsertedColumns(plan));
        if (plan.hasDeletions()) {
            addMissingPrivileges(
                    "SELECT 'DELETE ON ' || ?::oid::regclass WHERE NOT has_table_privilege(?::oid, 'DELETE')",
                    tableId,
                    tableId);
        }
        if (plan.mode() == WriteMode.REPLACE) {
            List<String> updatedColumns = SqlFragments.listUpsertColumns(plan);
            addMissingColumnPrivileges("UPDATE", updatedColumns);
            addMissingColumnPrivileges(
                    "SELECT",
                    Stream.of(plan.key(), updatedColumns, plan.getMissingRequiredColumns())
                            .flatMap(List::stream)
                            .toList());
        }
        // Validation writes no rows, so it would not access the sequence of a default.
        addMissingPrivileges("""
                SELECT DISTINCT 'USAGE ON SEQUENCE ' || s.oid::regclass
                FROM pg_attrdef d JOIN pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
                JOIN pg_depend p ON p.classid = 'pg_attrdef'::regclass AND p.objid = d.oid
                JOIN pg_class s ON p.refclassid = 'pg_class'::regclass AND s.oid = p.refobjid
                WHERE d.adrelid = ?::oid AND a.attname::text <> ALL (?)
                  AND CASE WHEN s.relkind = 'S' THEN NOT has_sequence_privilege(s.oid, 'USAGE, UPDATE') END""", tableId, toArrayParameter(plan.getColumnNames()));
        if (isStaged) {
            addMissingPrivileges("""
                    SELECT 'TEMPORARY ON DATABASE ' || quote_ident(current_database())
                    WHERE NOT has_database_privilege(current_database(), 'TEMPORARY')""");
        }
        if (!missingPrivileges.isEmpty()) {
            String user = getCurrentUser(session);
            String grants = missingPrivileges.stream()
                    .map(privilege -> "GRANT %s TO %s".formatted(privilege, user))
                    .collect(joining(";\n"));
            throw new InvalidJobException(
                    "User %s is missing privileges to load table %s."
                            .formatted(user, plan.table().name()),
                    TableCatalog.createStatementRemediation("To grant them, have an administrator run", grants));
        }
    }

    private void addMissingColumnPrivileges(String privilege, List<String> columns) {
        addMissingPrivileges(
                """
                SELECT DISTINCT format('%s ON %I.%I', ?::text, ?::text, ?::text) FROM unnest(?::text[]) name
                WHERE NOT has_column_privilege(?::oid, name, ?)""",
                privilege,
                plan.table().name().schema(),
                plan.table().name().name(),
                toArrayParameter(columns),
                plan.table().id(),
                privilege);
    }

    private void addMissingPrivileges(String sql, @Nullable Object... values) {
        missingPrivileges.addAll(session.queryStrings(sql, values));
    }

    private static Object toArrayParameter(List<String> names) {
        return names.toArray(String[]::new);
    }
}
