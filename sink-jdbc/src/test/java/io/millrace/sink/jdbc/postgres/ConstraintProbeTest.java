package io.millrace.sink.jdbc.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.Reject;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.jdbc.PostgresConnector;
import io.millrace.sandbox.PostgresSandbox;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Compares loads that have many invalid rows with one statement for each row.
final class ConstraintProbeTest {
    private static final int ROW_COUNT = 600;
    private static final String ALLOW_ERRORS = " PROPERTIES ('max_error_number' = '9999')";
    private static final String UPSERT =
            "ON CONFLICT (id) DO UPDATE SET parent = excluded.parent, found = excluded.found";

    /// The partition `high` has its columns in another order than its parent.
    private static final String CREATE_PARTITIONED_TABLE = """
            DROP TABLE t; CREATE TABLE t (id INT, parent INT, found INT) PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (600);
            CREATE TABLE high (found INT, parent INT, id INT); ALTER TABLE t ATTACH PARTITION high DEFAULT""";

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    /// Each successful attempt is a subtransaction, so `isProbed` is observable in the rows' `xmin`.
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                   | true  | CHECK (found % 10 > 0 AND found::text <> '$$?')
            ``                   | true  | FOREIGN KEY (parent) REFERENCES parents
            ``                   | true  | PRIMARY KEY (id)
            ``                   | false | PRIMARY KEY (id), CHECK (found % 10 > 0), FOREIGN KEY (parent) REFERENCES parents
            ``                   | false | PRIMARY KEY (id), UNIQUE (found)
            ``                   | false | CHECK (found > 999), TRIGGER
            ``                   | true  | PARTITIONED, CHECK (found % 10 > 0)
            ``                   | true  | PARTITIONED, PRIMARY KEY (id)
            REPLACE              | true  | PARTITIONED, PRIMARY KEY (id), FOREIGN KEY (parent) REFERENCES parents
            IGNORE               | true  | PRIMARY KEY (id), CHECK (found % 10 > 0)
            IGNORE               | false | PRIMARY KEY (id), FOREIGN KEY (parent) REFERENCES parents
            IGNORE               | false | PRIMARY KEY (id), UNIQUE (found), FOREIGN KEY (parent) REFERENCES parents
            REPLACE              | true  | PRIMARY KEY (id), CHECK (found % 10 > 0)
            REPLACE              | true  | PRIMARY KEY (id), FOREIGN KEY (parent) REFERENCES parents
            DELETE ON parent < 5 | true  | PRIMARY KEY (id), CHECK (found % 10 > 0)
            """)
    void outcomeEqualsThatOfOneRowAtATime(String mode, boolean isProbed, String constraints) throws SQLException {
        fixture.execute("""
                CREATE TABLE parents (id INT PRIMARY KEY); INSERT INTO parents SELECT generate_series(0, 44);
                CREATE TABLE t (id INT, parent INT, found INT);
                CREATE FUNCTION inherit_value() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN NEW.found = greatest(NEW.found, (SELECT max(t.found) FROM t WHERE parent = NEW.parent)); RETURN NEW; END $$""");
        for (String constraint : constraints.split(", ", -1)) {
            fixture.execute(
                    switch (constraint) {
                        case "TRIGGER" ->
                            "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION inherit_value()";
                        case "PARTITIONED" -> CREATE_PARTITIONED_TABLE;
                        default -> "ALTER TABLE t ADD " + constraint;
                    });
        }
        fixture.createJob(mode + ALLOW_ERRORS);
        var random = new Random((mode + constraints).hashCode());
        var messages = new ArrayList<String>();
        boolean isReplace = !mode.isEmpty() && !mode.equals("IGNORE");
        for (int index = 0; index < ROW_COUNT; index++) {
            int parent = random.nextInt(50);
            int found = random.nextInt(3 * ROW_COUNT);
            // REPLACE need not write a row that a later one supersedes, so no key follows a possibly invalid row.
            boolean isFinal = isReplace && (parent > 44 || found % 10 == 0);
            messages.add("%d,%d,%d".formatted(isFinal ? -1 - index : random.nextInt(2 * ROW_COUNT), parent, found));
        }
        Map<String, String> expectedReasons = writeIndividually(mode, messages);
        if (constraints.contains("UNIQUE")) {
            // Either key may be reported for a row that violates both.
            expectedReasons.replaceAll((_, reason) -> reason.replaceFirst("(?<=unique constraint).*", ""));
        }
        List<String> expectedRows = fixture.queryRows("SELECT * FROM t ORDER BY 1, 2, 3");
        fixture.execute("TRUNCATE t");

        fixture.load(messages.toArray(String[]::new));

        assertThat(fixture.queryRows("SELECT * FROM t ORDER BY 1, 2, 3")).isEqualTo(expectedRows);
        List<Reject> rejects = fixture.getMillrace().rejects("j", ROW_COUNT);
        assertThat(rejects).hasSizeGreaterThan(20).hasSameSizeAs(expectedReasons.keySet());
        assertThat(rejects)
                .allSatisfy(reject -> assertThat(reject.reason()).contains(expectedReasons.get(reject.location())));
        if (isProbed) {
            assertThat(fixture.queryRows("SELECT DISTINCT xmin::text FROM t")).hasSizeLessThan(20);
        }
    }

    @Test
    void userWithOnlyTheInsertPrivilegeFallsBackToBisection() {
        String user =
                "inserter_" + fixture.queryRows("SELECT current_database()").getFirst();
        fixture.createJob("id INT CHECK (id % 5 > 0), name TEXT", ALLOW_ERRORS);
        fixture.execute("""
                CREATE USER %s; REVOKE TEMPORARY ON DATABASE %s FROM PUBLIC;
                GRANT ALL ON ALL TABLES IN SCHEMA public TO %1$s; REVOKE SELECT ON t FROM %1$s""".formatted(user, user.substring("inserter_".length())));
        fixture.memorySource.append("s", MillraceFixture.generateMessages(0, 50));

        try (var millrace = fixture.createBuilder(fixture.url + "&options=-c%20role%3D" + user)
                .open()) {
            assertThat(millrace.catchUp("j").rejected()).isEqualTo(10);
        }
        assertThat(fixture.countRows()).isEqualTo(40);
    }

    /// Returns the reason for each rejected message, by location.
    private Map<String, String> writeIndividually(String mode, List<String> messages) throws SQLException {
        var reasons = new TreeMap<String, String>();
        String conflictClause = switch (mode) {
            case "" -> "";
            case "IGNORE" -> "ON CONFLICT DO NOTHING";
            default -> UPSERT;
        };
        try (var connection = DriverManager.getConnection(fixture.url);
                var statement = connection.createStatement()) {
            statement.execute("SET synchronous_commit = off");
            for (int offset = 0; offset < messages.size(); offset++) {
                String message = messages.get(offset);
                try {
                    statement.execute(
                            mode.startsWith("DELETE") && message.matches(".*,[0-4],.*")
                                    ? "DELETE FROM t WHERE id = " + message.substring(0, message.indexOf(','))
                                    : "INSERT INTO t VALUES (%s) %s".formatted(message, conflictClause));
                } catch (SQLException e) {
                    reasons.put(
                            "offset " + offset, new PostgresConnector(fixture.url, new Properties()).formatError(e));
                }
            }
        }
        return reasons;
    }
}
