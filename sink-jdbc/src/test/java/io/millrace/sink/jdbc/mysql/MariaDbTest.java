package io.millrace.sink.jdbc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Split;
import io.millrace.core.Millrace;
import io.millrace.core.internal.commit.SingleTransactionProtocol;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.internal.load.BatchTransaction;
import io.millrace.core.runtime.JobEvent;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.MariaDbSandbox;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.ResourceLockTarget;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Behavior that is specific to MySQL and MariaDB.
@Execution(ExecutionMode.CONCURRENT)
@ResourceLock(value = MariaDbTest.STATUS_COUNTERS, mode = ResourceAccessMode.READ, target = ResourceLockTarget.CHILDREN)
final class MariaDbTest {
    /// The server's global counters, which every test increments.
    static final String STATUS_COUNTERS = "status counters";

    private static final String DISABLE_BULK_PROTOCOL = "&useBulkStmts=false&useBulkStmtsForInserts=false";

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(MariaDbSandbox.getShared().newDatabase());

    @Test
    void defaultReadsTheNewValueOfALaterColumnInAnUpdate() {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, doubled INT DEFAULT (n * 2), n INT, body TEXT)");
        fixture.execute("INSERT INTO t VALUES (1, 2, 1, 'stored'); CREATE ROUTINE LOAD j ON t REPLACE"
                + MillraceFixture.FROM_JSON_MEMORY);

        fixture.load("{\"id\":1,\"n\":6,\"body\":\"__debezium_unavailable_value\"}");

        assertThat(fixture.selectRows()).containsExactly("1|12|6|stored");
    }

    @Test
    void addedColumnHoldsUnicodeAndOnlyBasicTypesAreWidened() {
        fixture.execute(
                "CREATE TABLE t (y YEAR, flag BOOLEAN, bits BIT(3), n INT(5) UNSIGNED ZEROFILL) CHARACTER SET latin1");
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t PROPERTIES ('schema_evolution' = 'add_columns', 'max_error_number' = '9')"
                        + MillraceFixture.FROM_JSON_MEMORY);

        fixture.load("{\"y\":99999}", "{\"flag\":500}", "{\"bits\":8}", "{\"n\":12345678901,\"note\":\"😀\"}");

        assertThat(fixture.selectRows()).containsExactly("NULL|NULL|NULL|12345678901|😀");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            CREATE TABLE t (id INT) ENGINE = MyISAM;  ENGINE = InnoDB
            CREATE TABLE t (id INT) ENGINE = MEMORY;  ENGINE = InnoDB
            CREATE VIEW t AS SELECT 1 AS id;          is a view
            """)
    void nonTransactionalTableOrViewIsRejected(String ddl, String message) {
        fixture.execute(ddl);

        assertThatThrownBy(() -> fixture.createJob(""))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"'', true", "IGNORE, true", "REPLACE, true", "'', false", "IGNORE, false", "REPLACE, false"})
    @ResourceLock(STATUS_COUNTERS)
    void rowsAreBatchedWithOrWithoutTheBulkProtocol(String mode, boolean isBulk) {
        try (var otherFixture = new MillraceFixture(fixture.url + (isBulk ? "" : DISABLE_BULK_PROTOCOL))) {
            otherFixture.createJob("id INT PRIMARY KEY, name TEXT", mode);
            long initialCount = readStatusCounter("Com_insert");

            otherFixture.load(MillraceFixture.generateMessages(0, 5000));

            assertThat(otherFixture.countRows()).isEqualTo(5000);
            assertThat(readStatusCounter("Com_insert") - initialCount).isBetween(1L, 50L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "IGNORE", "REPLACE"})
    void rowOutsideTheListedPartitionsIsInvalid(String mode) {
        fixture.execute("""
                CREATE TABLE t (id INT PRIMARY KEY, name TEXT) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10),
                    PARTITION middle VALUES LESS THAN (20), PARTITION high VALUES LESS THAN (30))""");
        assertThatThrownBy(() -> fixture.createJob("PARTITION (lwo)")).hasMessageContaining("Did you mean 'low'?");
        fixture.createJob("PARTITION (LOW, high) " + mode
                + " PROPERTIES ('max_error_number' = '2', 'missing_partition_timeout' = '0')");

        assertThat(fixture.load("1,a", "11,b", "21,c", "31,d").rejected()).isEqualTo(2);
        assertThat(fixture.selectRows()).containsExactly("1|a", "21|c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @ResourceLock(STATUS_COUNTERS)
    void alternatingUpsertsAndDeletionsAreBatched(boolean isBulk) {
        try (var otherFixture = new MillraceFixture(fixture.url + (isBulk ? "" : DISABLE_BULK_PROTOCOL))) {
            otherFixture.createJob("code VARCHAR(9) PRIMARY KEY, n INT", "COLUMNS (code, n, __op) ORDER BY n");
            long initialCount = readStatusCounter("Questions");

            otherFixture.load(IntStream.range(0, 500)
                    .mapToObj(n -> "k%d,%d,%d".formatted(n % 101, n, n % 2))
                    .toArray(String[]::new));

            assertThat(readStatusCounter("Questions") - initialCount).isLessThan(150);
            assertThat(otherFixture.countRows()).isEqualTo(50);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void partialUpdateRejectsANewKeyWithoutARequiredValue(boolean isBulk) {
        try (var otherFixture = new MillraceFixture(fixture.url + (isBulk ? "" : DISABLE_BULK_PROTOCOL))) {
            otherFixture.createJob(
                    "id INT PRIMARY KEY, name TEXT, owner INT NOT NULL",
                    "COLUMNS (id, name) PROPERTIES ('partial_columns' = 'true', 'max_error_number' = '9')");
            otherFixture.execute("INSERT INTO t VALUES (1, 'a', 10), (3, 'c', 30)");

            assertThat(otherFixture.load("1,x", "2,y", "3,z").rejected()).isOne();
            assertThat(otherFixture.selectRows()).containsExactly("1|x|10", "3|z|30");
        }
    }

    @Test
    void keysMatchByTheColumnsCollation() {
        fixture.createJob("code VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, n INT", "REPLACE");

        fixture.load("a,1", "A,2");

        assertThat(fixture.selectRows()).containsExactly("a|2");
    }

    @Test
    void trailingSpacesAreNotTruncatedAtAByteLimit() {
        fixture.createJob("name TINYTEXT", "");

        assertThat(fixture.loadUntilFailure("a", "é".repeat(127) + "  ", "b"))
                .contains("offset 1, line 1, column name");
    }

    @Test
    void rowLargerThanAPacketIsInvalidAndNotRetried() {
        fixture.createJob("name LONGTEXT", "");

        assertThat(fixture.loadUntilFailure("a", "b".repeat(17 << 20))).contains("offset 1", "max_allowed_packet");
    }

    @Test
    void rowLargerThanAPacketAfterEscapingIsInvalid() {
        fixture.createJob("name LONGTEXT", "");

        assertThat(fixture.loadUntilFailure("b".repeat(9 << 20), "'".repeat(9 << 20)))
                .contains("offset 1", "max_allowed_packet");
    }

    @Test
    void connectionLossWhileSendingRowsIsTransient() {
        fixture.createJob("name LONGTEXT", "");
        Sink sink = fixture.getMillrace().getDatasources().getTargetSink();
        JobRecord job = fixture.getMillrace().getJobRecord("j");
        WritePlan plan = BoundJob.of(job).createWritePlan(sink);
        Chunk chunk = plan.createChunk();
        byte[] name = "a".repeat(8 << 20).getBytes(UTF_8);
        chunk.vector(0).setBytes(0, name, 0, name.length);
        chunk.endRow();

        try (Transaction transaction = sink.begin(new TransactionScope(
                TransactionScope.Purpose.BATCH, 1, plan.table().name()))) {
            SinkWriter<Chunk> writer = transaction.openWriter(plan);
            writer.write(chunk);
            fixture.queryRows(
                            "SELECT id FROM information_schema.processlist WHERE db = database() AND command = 'Sleep'")
                    .forEach(id -> fixture.execute("KILL " + id));

            assertThatThrownBy(writer::flush).isInstanceOf(OutageException.class);
        }
    }

    @Test
    void prefixKeyReplacesOnlyARowWithTheSameFullValue() {
        fixture.createJob("code TEXT, n INT, PRIMARY KEY (code(3))", "REPLACE PROPERTIES ('max_error_number' = '1')");

        assertThat(fixture.load("abcd,1", "abcd,2", "abcx,3").rejected()).isOne();
        assertThat(fixture.selectRows()).containsExactly("abcd|2");
    }

    @Test
    void invisibleColumnIsLoadedOnlyIfItIsListed() {
        fixture.createJob("id INT, note INT INVISIBLE DEFAULT 7, name TEXT", "");
        fixture.load("1,a");
        fixture.execute(
                "PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j COLUMNS (id, name, note); RESUME ROUTINE LOAD FOR j");
        fixture.load("2,b,8");

        assertThat(fixture.queryRows("SELECT id, name, note FROM t")).containsExactly("1|a|7", "2|b|8");
    }

    @Test
    void rebuiltTableKeepsItsIdentityAndComment() {
        fixture.execute("CREATE TABLE t (id INT) COMMENT 'it''s ours'");
        fixture.createJob("");
        fixture.load("1");

        fixture.execute("OPTIMIZE TABLE t; ALTER TABLE t MODIFY id BIGINT, ALGORITHM = COPY");

        assertThat(fixture.load("2").loaded()).isEqualTo(2);
        assertThat(fixture.queryRows("SHOW CREATE TABLE t").getFirst()).endsWith("COMMENT='it''s ours'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "IGNORE", "REPLACE"})
    void remediationsGrantAllRequiredPrivileges(String mode) {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, name TEXT); CREATE TABLE other (id INT)");
        String user = createUser("pw");
        fixture.execute("GRANT SELECT ON other TO " + user);
        try (Millrace millrace = fixture.createBuilder(
                        MariaDbSandbox.getShared().getJdbcUrl(getDatabaseName(), user, "pw"))
                .open()) {
            Runnable create = () -> MillraceFixture.execute(
                    millrace, "CREATE ROUTINE LOAD j ON t " + mode + MillraceFixture.FROM_MEMORY);
            for (int failureCount = mode.isEmpty() ? 2 : 3; failureCount > 0; failureCount--) {
                var failure = catchThrowableOfType(InvalidJobException.class, create::run);
                assertThat(failure).hasMessageContaining("GRANT ");
                fixture.execute(failure.getRemediations().stream()
                        .flatMap(remediation -> remediation.formatStatements().stream())
                        .findFirst()
                        .orElseThrow());
            }
            create.run();
            fixture.memorySource.append("s", "1,a");
            millrace.catchUp("j");
        }

        assertThat(fixture.selectRows()).containsExactly("1|a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:mysql://ADDRESS?user=USER&password=a%26b+c",
                "jdbc:mysql://USER:a%26b+c@ADDRESS",
                "jdbc:mysql://ADDRESS?useSSL=false&serverTimezone=Asia/Shanghai&allowPublicKeyRetrieval=true&useUnicode=true"
                        + "&characterEncoding=utf8&zeroDateTimeBehavior=CONVERT_TO_NULL&useAffectedRows=true&user=USER&password=a%26b+c",
                "jdbc:mysql://ADDRESS?sslMode=PREFERRED&user=USER&password=a%26b+c",
                "jdbc:mariadb://USER:a%26b+c@ADDRESS",
                "jdbc:oceanbase://USER:a%26b+c@ADDRESS"
            })
    void commonUrlFormsAreAccepted(String urlTemplate) {
        String user = createUser("a&b+c");
        fixture.execute("GRANT ALL ON %s.* TO %s".formatted(getDatabaseName(), user));
        try (var otherFixture =
                new MillraceFixture(urlTemplate.replace("ADDRESS", getAddress()).replace("USER", user))) {
            otherFixture.createJob("id INT", "");

            assertThat(otherFixture.load("1").loaded()).isEqualTo(1);
            assertThat(otherFixture
                            .getMillrace()
                            .getDatasources()
                            .getTargetSink()
                            .description())
                    .endsWith("://" + getAddress());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:mysql://ADDRESS?user=nobody&password=hunter2                     | Access denied
            jdbc:mariadb://ADDRESS?user=nobody&password=hunter2&socketTimeout=x   | socketTimeout
            jdbc:mysql://ADDRESS;password=hunter2                                 | malformed
            jdbc:mysql://ADDRESS?password=hunter2%                                | malformed
            """)
    void invalidUrlIsRejectedWithoutRevealingItsPassword(String urlTemplate, String message) {
        assertThatThrownBy(() -> {
                    try (Millrace millrace = Millrace.open(urlTemplate.replace("ADDRESS", getAddress()))) {
                        MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD");
                    }
                })
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    @Tag("mariadb-only")
    @ResourceLock(STATUS_COUNTERS)
    void deadlockVictimRetriesWithoutCommittingPartOfItsBatch() throws SQLException {
        fixture.createJob("id INT PRIMARY KEY, name TEXT", "");
        try (Connection otherConnection = DriverManager.getConnection(fixture.url);
                var statement = otherConnection.createStatement()) {
            // The first attempt blocks before row 2 until the other transaction waits for row 1, so no lock timeout
            // occurs.
            statement.execute("CREATE SEQUENCE attempts");
            statement.execute("""
                    CREATE TRIGGER gate BEFORE INSERT ON t FOR EACH ROW IF NEW.name = 'b' AND nextval(attempts) = 1 THEN
                        WHILE (SELECT variable_value FROM information_schema.global_status
                               WHERE variable_name = 'Innodb_row_lock_current_waits') = 0 DO DO sleep(0.05); END WHILE;
                    END IF""");
            otherConnection.setAutoCommit(false);
            // The transaction that has written fewer rows is the victim.
            statement.execute("INSERT INTO t SELECT seq, 'other' FROM seq_2_to_500");
            fixture.memorySource.append("s", "1,a", "2,b", "900,c");
            fixture.openInstance().startAll();
            MillraceFixture.waitUntilAsserted(() -> assertThat(
                            fixture.queryRows(
                                    "SELECT 1 FROM information_schema.processlist WHERE db = database() AND state = 'User sleep'"))
                    .hasSize(1));
            statement.execute("INSERT INTO t VALUES (1, 'other')");
            otherConnection.rollback();
        }

        MillraceFixture.waitUntilAsserted(
                () -> assertThat(fixture.selectRows()).containsExactly("1|a", "2|b", "900|c"));
        assertThat(fixture.events)
                .anyMatch(event -> event instanceof JobEvent.TransientErrorChanged transientError
                        && transientError.reason().contains("Deadlock"));
    }

    @ParameterizedTest
    @Tag("mariadb-only")
    @ValueSource(
            strings = {
                "jdbc:mysql://ADDRESS?useSSL=true",
                "jdbc:mysql://ADDRESS?sslMode=REQUIRED",
                "jdbc:mariadb://ADDRESS?requireSSL=true"
            })
    void serverWithoutTlsIsRejectedIfTlsIsRequired(String urlTemplate) {
        invalidUrlIsRejectedWithoutRevealingItsPassword(
                urlTemplate + "&user=nobody&password=hunter2", "ssl not enabled");
    }

    @Test
    void stalledWriterLosesItsLocksAndCannotCommit() {
        fixture.createJob("id INT", "");
        Sink sink = fixture.openInstance().getDatasources().getTargetSink();
        JobRecord job = fixture.getMillrace().getJobRecord("j");
        WritePlan plan = BoundJob.of(job).createWritePlan(sink);
        SplitClaim claim = new Ledger(sink).claimSplits(job, null, Set.of(new Split("s")));
        Chunk chunk = plan.createChunk();
        chunk.vector(0).setLong(0, 9);
        chunk.endRow();

        try (BatchTransaction stalled = new SingleTransactionProtocol(sink).beginBatch(plan, claim)) {
            var changes = new MultiTableChunk();
            changes.addRow(new MultiTableChunk.TableChunk(plan, chunk), 0);
            stalled.write(changes);
            stalled.flush();
            fixture.load("1");

            assertThatThrownBy(() -> stalled.commit(claim.progress(), List.of(), List.of()))
                    .isInstanceOf(OutageException.class);
        }
        assertThat(fixture.selectRows()).containsExactly("1");
    }

    @Test
    void jobRecoversAfterTheServerCrashes() {
        try (MariaDbSandbox server = MariaDbSandbox.start();
                var otherFixture = new MillraceFixture(server.newDatabase())) {
            otherFixture.createJob("id INT, name TEXT", "");
            otherFixture.openInstance().startAll();
            otherFixture.memorySource.append("s", "1,a");
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(otherFixture.countRows()).isEqualTo(1));

            server.stop();
            otherFixture.memorySource.append("s", "2,b");
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(otherFixture.events).anyMatch(JobEvent.TransientErrorChanged.class::isInstance));
            server.restart();

            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(otherFixture.selectRows()).containsExactly("1|a", "2|b"));
        }
    }

    private String createUser(String password) {
        String user = "u" + getDatabaseName();
        fixture.execute("CREATE USER %s IDENTIFIED BY '%s'".formatted(user, password));
        return user;
    }

    private String getDatabaseName() {
        return fixture.queryRows("SELECT database()").getFirst();
    }

    /// Returns the host, the port and the database.
    private String getAddress() {
        return fixture.url.substring(fixture.url.indexOf("//") + 2, fixture.url.indexOf('?'));
    }

    private long readStatusCounter(String name) {
        return Long.parseLong(
                fixture.showJob("SHOW GLOBAL STATUS LIKE '%s'".formatted(name)).get("Value"));
    }
}
