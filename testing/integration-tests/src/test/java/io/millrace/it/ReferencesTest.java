package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.Millrace;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/// A `${env:...}` or `${file:...}` reference is either substituted or rejected, and is resolved again at each login.
final class ReferencesTest {
    private static final String FROM = MillraceFixture.FROM_MEMORY;
    private static final String CREATE_JDBC_JOB =
            "CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'jdbc', 'table' = 's', ";

    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture fixture;

    @BeforeEach
    void createTable() {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        fixture.execute("CREATE TABLE t (id INT, v TEXT)");
    }

    @Test
    void referencesInsideLongerValuesAreSubstitutedAndNotStored() {
        fixture.execute(
                "CREATE TABLE s (id INT, v TEXT); INSERT INTO s VALUES (1, 'day-1'), (2, 'day-2'), (3, 'day-3')");
        String since = writeValue("since", "day-1");
        String file = writeValue("file", fixture.url.substring("jdbc:sqlite:".length()));

        fixture.execute(CREATE_JDBC_JOB
                + "'url' = 'jdbc:sqlite:%s', 'where' = 'v > ''%s'' AND v < ''%s''')"
                        .formatted(file, since, writeValue("until", "day-3")));
        fixture.getMillrace().catchUp("j");

        assertThat(fixture.selectRows()).containsExactly("2|day-2");
        assertThat(fixture.queryRows("SELECT * FROM millrace_jobs"))
                .asString()
                .contains("since}")
                .doesNotContain("day-1");
    }

    @Test
    void databaseErrorShowsReferenceInsteadOfValue() {
        String url = TestDatabase.POSTGRES.createDatabase(directory);
        try (var source = new MillraceFixture(url)) {
            source.execute("CREATE TABLE s (id INT, v TEXT)");
        }
        String reference = writeValue("value", "hunter2");

        assertThatThrownBy(() -> fixture.execute(
                        CREATE_JDBC_JOB + "'url' = '%s', 'where' = 'id = ''%s''')".formatted(url, reference)))
                .hasMessageContaining("invalid input syntax for type integer: \"" + reference)
                .satisfies(error ->
                        assertThat(Throwables.getStackTraceAsString(error)).doesNotContain("hunter2"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                CREATE_JDBC_JOB + "'url' = 'jdbc:sqlite:s.db', 'where' = 'v > ''${env:MILLRACE_UNSET}''')",
                CREATE_JDBC_JOB + "'url' = 'jdbc:sqlite:s.db', 'where' = 'v > ''${ENV:HOME}''')",
                CREATE_JDBC_JOB + "'url' = 'jdbc:sqlite:s.db', 'where' = 'v > ''${env:HOME''')",
                CREATE_JDBC_JOB + "'url' = 'jdbc:sqlite:s.db', 'where' = 'v > ''${secret:1f}''')",
                CREATE_JDBC_JOB + "'url' = 'jdbc:sqlite:s.db', 'where' = 'v > ''${SINCE}''')",
                "CREATE ROUTINE LOAD j ON t WHERE v > '${env:HOME}'" + FROM,
                "CREATE ROUTINE LOAD j ON t COLUMNS (id, v = concat(id, 'a${file:/b}'))" + FROM,
                "CREATE ROUTINE LOAD j ON t PROPERTIES ('label_prefix' = 'a${env:HOME}')" + FROM,
                "CREATE ROUTINE LOAD `j${env:HOME}` ON t" + FROM,
                "DELETE FROM t WHERE v > '${env:HOME}'"
            })
    void unresolvableReferenceIsRejected(String statement) {
        assertThatThrownBy(() -> fixture.execute(statement))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageFindingMatch("reference|variable");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE ROUTINE LOAD j ON t" + FROM + " COMMENT 'login ann, password: hunter2'",
                "CREATE ROUTINE LOAD j ON t" + FROM + " COMMENT 'from postgres://ann:hunter2@db/shop'",
                "CREATE ROUTINE LOAD j ON t COLUMNS (id, v = 'jdbc:mysql://db/s?password=hunter2')" + FROM,
                CREATE_JDBC_JOB + "'url' = 'jdbc:sqlite:s.db', 'password' = 'hunter2!') COMMENT 'ann/hunter2!'",
                CREATE_JDBC_JOB
                        + "'url' = 'jdbc:sqlite:s.db', 'querySql' = 'SELECT dblink(''host=db password=hunter2'', q)')"
            })
    void recognizablePasswordIsNotStoredAsPlainText(String statement) {
        assertThatThrownBy(() -> fixture.execute(statement))
                .hasMessageContaining("contains a secret")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void textThatOnlyMentionsPasswordsIsStored() {
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t WHERE v NOT LIKE 'https://a:80/b@c?password=%' AND v <> 'password=reset'"
                        + FROM + " COMMENT 'Password resets. The password: ask the owner'");

        assertThat(fixture.load("1,a").loaded()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void runningJobUsesRotatedPassword(TestDatabase db) {
        try (var admin = new MillraceFixture(db.createDatabase(directory))) {
            String user = "u" + UUID.randomUUID().toString().substring(0, 8);
            boolean isPostgres = db == TestDatabase.POSTGRES;
            admin.execute("CREATE TABLE t (id INT, v TEXT);"
                    + (isPostgres
                                    ? "CREATE ROLE %s SUPERUSER LOGIN PASSWORD 'first'"
                                    : "CREATE USER %s IDENTIFIED BY 'first'; GRANT ALL ON *.* TO %<s")
                            .formatted(user));
            String url = admin.url.replaceFirst("\\?.*", "?user=%s&password=%s".formatted(user, "<password>"));
            try (Millrace millrace = fixture.createBuilder(url.replace("<password>", writeValue("password", "first")))
                    .open()) {
                MillraceFixture.execute(millrace, "CREATE ROUTINE LOAD j ON t" + FROM);
                fixture.memorySource.append("s", "1,a");
                millrace.startAll();
                MillraceFixture.waitUntilAsserted(
                        () -> assertThat(admin.countRows()).isOne());

                admin.execute((isPostgres
                                ? "ALTER ROLE %s PASSWORD 'second'; SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '%<s'"
                                : "ALTER USER %s IDENTIFIED BY 'second'; KILL USER %<s")
                        .formatted(user));
                fixture.memorySource.append("s", "2,b");
                MillraceFixture.waitUntilAsserted(() ->
                        assertThat(fixture.events).asString().containsPattern("authentication failed|Access denied"));
                writeValue("password", "second");

                MillraceFixture.waitUntilAsserted(
                        () -> assertThat(admin.selectRows()).containsExactly("1|a", "2|b"));
                assertThat(MillraceFixture.execute(millrace, "SELECT 1").rows()).hasSize(1);
            }
        }
    }

    @Test
    void dorisSinkUsesRotatedPassword() throws IOException {
        try (var doris = new FakeDorisServer()) {
            fixture.execute(
                    "CREATE DATASOURCE d (url = 'jdbc:mysql://%s/db', load_url = '%<s', user = 'loader', password = '%s')"
                            .formatted(doris.getLoadUrl(), writeValue("password", "stale")));
            String create = "CREATE ROUTINE LOAD j ON t PROPERTIES ('datasource' = 'd', 'ledger' = 'target')" + FROM;
            assertThatThrownBy(() -> fixture.execute(create)).hasMessageContaining("rejected the credentials");

            writeValue("password", FakeDorisServer.PASSWORD);
            fixture.execute(create);

            assertThat(fixture.load("1,a").loaded()).isOne();
        }
    }

    @Test
    void sourceIsRecreatedWhenLoginFailsAfterRotation() {
        Option<String> password = Option.text("password").secret();
        var factory = new Factory<Source>(Source.class, "guarded", List.of(password), context -> {
            Source stream = fixture.memorySource.factory().create(new Context("j", Settings.NONE, _ -> {}));
            return new Source() {
                @Override
                public Map<Split, Position> start(Set<Split> known) {
                    return stream.start(known);
                }

                @Override
                public SplitReader open(Map<Split, Position> positions, long bufferBytes) {
                    writeValue("password", "second");
                    if (!context.settings().get(password).equals("second")) {
                        throw new InvalidJobException("Authentication failed.");
                    }
                    return stream.open(positions, bufferBytes);
                }
            };
        });
        fixture.memorySource.append("s", "1\ta");
        try (Millrace millrace = fixture.createBuilder(fixture.url)
                .plugin(() -> List.of(factory))
                .open()) {
            MillraceFixture.execute(
                    millrace,
                    "CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'guarded', 'password' = '%s')"
                            .formatted(writeValue("password", "first")));

            assertThat(millrace.catchUp("j").loaded()).isOne();
        }
    }

    /// Writes `value` to the file `name`, and returns a reference to that file.
    private String writeValue(String name, String value) {
        try {
            return "${file:%s}".formatted(Files.writeString(directory.resolve(name), value + "\n"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
