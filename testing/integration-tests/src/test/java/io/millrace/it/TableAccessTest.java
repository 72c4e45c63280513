package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Tests which tables a job may select, create and alter on a database server.
final class TableAccessTest {
    private static final String CREATE_JOB =
            "CREATE ROUTINE LOAD j PROPERTIES ('create_tables' = 'true')" + MillraceFixture.FROM_JSON_MEMORY;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void missingDdlPrivilegesAreReportedByCreateWithTheirGrant(TestDatabase db, @TempDir Path directory) {
        try (var admin = new MillraceFixture(db.createDatabase(directory))) {
            String user = "u" + UUID.randomUUID().toString().substring(0, 8);
            admin.execute("CREATE TABLE t (id INT); CREATE ROUTINE LOAD first ON t" + MillraceFixture.FROM_JSON_MEMORY);
            admin.execute((db == TestDatabase.POSTGRES
                            ? "CREATE ROLE %s LOGIN PASSWORD 'secret'; GRANT ALL ON ALL TABLES IN SCHEMA public TO %<s"
                            : "CREATE USER %s IDENTIFIED BY 'secret'; GRANT SELECT, INSERT, UPDATE, DELETE ON * TO %<s")
                    .formatted(user));
            try (var restricted =
                    new MillraceFixture(admin.url.replaceFirst("\\?.*", "?password=secret&user=" + user))) {
                restricted.memorySource.appendToTopic("created", null, "{\"id\":1}");
                String evolvingJob = "CREATE ROUTINE LOAD e ON t PROPERTIES ('schema_evolution' = 'add_columns')"
                        + MillraceFixture.FROM_JSON_MEMORY;
                List<InvalidJobException> errors = Stream.of(evolvingJob, CREATE_JOB)
                        .map(statement ->
                                catchThrowableOfType(InvalidJobException.class, () -> restricted.execute(statement)))
                        .toList();
                assertThat(errors).allMatch(error -> error.getReason().contains("lacks the privileges"));

                errors.forEach(error ->
                        admin.execute(error.getRemediations().getFirst().argument()));
                restricted.restart();

                restricted.execute(evolvingJob + ";" + CREATE_JOB);
                assertThat(restricted.getMillrace().catchUp("j").loaded()).isOne();
                assertThat(admin.execute("SELECT * FROM t").columns()).containsExactly("id");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void nameThatExceedsTheLimitIsNotTruncated(TestDatabase db, @TempDir Path directory) {
        try (var fixture = new MillraceFixture(db.createDatabase(directory))) {
            String longestName = "t".repeat(db == TestDatabase.POSTGRES ? 63 : 64);
            fixture.memorySource.append("s", longestName + "|{\"id\":1}", longestName + "x|{\"id\":2}");
            fixture.execute(CREATE_JOB.replace("('create", "('table_prefix' = 'true', 'create"));

            MillraceException error = catchThrowableOfType(
                    MillraceException.class, () -> fixture.getMillrace().catchUp("j"));

            assertThat(error.getErrorCode()).isEqualTo(ErrorCode.TABLE_NOT_FOUND);
            assertThat(fixture.queryRows("SELECT id FROM " + longestName)).containsExactly("1");
            assertThatThrownBy(() ->
                            fixture.execute("CREATE ROUTINE LOAD k ON missing.*" + MillraceFixture.FROM_JSON_MEMORY))
                    .hasMessageContaining("'missing'");
        }
    }

    @Test
    void nameSelectsNoOtherSchemaOnTheSearchPath(@TempDir Path directory) {
        try (var fixture =
                new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory) + "&currentSchema=public,other")) {
            fixture.execute("CREATE SCHEMA other; CREATE TABLE other.t (id INT)");
            List<String> names = List.of("t", "other.t", "other\".\"t");
            names.forEach(name -> fixture.memorySource.appendToTopic(name, null, "{\"id\":1}"));
            fixture.execute(CREATE_JOB);

            assertThat(fixture.getMillrace().catchUp("j").loaded()).isEqualTo(3);

            assertThat(fixture.queryRows("SELECT * FROM other.t")).isEmpty();
            assertThat(fixture.queryRows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
                    .containsAll(names);
        }
    }
}
