package io.millrace.sink.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.api.InvalidJobException;
import io.millrace.core.Millrace;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// A role that starts with no privileges, and is granted only those that the errors' remediations list.
final class PrivilegeTest {
    private final String role = "r" + UUID.randomUUID().toString().replace("-", "");

    @AutoClose
    final MillraceFixture admin =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @ParameterizedTest
    @CsvSource({"'', 3", "IGNORE, 4", "REPLACE, 6"})
    void remediationsGrantAllRequiredPrivileges(String mode, int grantCount) {
        String url = createRoleAndTable();
        String create = "CREATE ROUTINE LOAD j ON shop.t COLUMNS (id, name) " + mode + MillraceFixture.FROM_MEMORY;
        try (Millrace user = admin.createBuilder(url).open()) {
            String tableScript = getRemediationScript(user, create);
            assertThat(tableScript.lines()).hasSize(grantCount).allMatch(line -> line.startsWith("GRANT "));
            admin.execute(tableScript);

            String ledgerScript = getRemediationScript(user, create);
            assertThat(ledgerScript)
                    .contains("CREATE TABLE IF NOT EXISTS millrace_jobs", "GRANT SELECT, INSERT, UPDATE, DELETE");
            admin.execute(ledgerScript);

            MillraceFixture.execute(user, create);
            admin.memorySource.append("s", "1,a", "x,b");
            assertThatThrownBy(() -> user.catchUp("j")).hasMessageContaining("offset 1");
            MillraceFixture.execute(user, "RESUME ROUTINE LOAD FOR j SKIP ERROR");
            user.catchUp("j");
        }
        assertThat(admin.queryRows("SELECT * FROM shop.t")).containsExactly("1|a|1");
    }

    @Test
    void ledgerCanBeInTheUsersSchemaAndRowSecurityIsEnforced() {
        String url = createRoleAndTable();
        admin.execute("""
                CREATE SCHEMA "Own Schema" AUTHORIZATION %s; CREATE TABLE t (id INT); GRANT INSERT ON t TO %<s;
                GRANT TEMPORARY ON DATABASE %s TO %1$s;
                ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY small ON t WITH CHECK (id < 10)""".formatted(role, getDatabaseName()));
        try (Millrace user = admin.createBuilder(url)
                .targetOption("ledger_schema", "Own Schema")
                .open()) {
            MillraceFixture.execute(user, "CREATE ROUTINE LOAD j ON t" + MillraceFixture.FROM_MEMORY);
            admin.memorySource.append("s", "1", "11");

            assertThatThrownBy(() -> user.catchUp("j")).hasMessageContainingAll("offset 1", "row-level security");
        }
        assertThat(admin.selectRows()).containsExactly("1");
        assertThat(admin.queryRows("SELECT name FROM \"Own Schema\".millrace_jobs"))
                .containsExactly("j");
    }

    @Test
    void authenticationFailureDoesNotRevealThePassword() {
        createRoleAndTable();
        try (Millrace user =
                Millrace.open(PostgresSandbox.getShared().getJdbcUrl(getDatabaseName(), role, "hunter2"))) {
            assertThatThrownBy(() -> MillraceFixture.execute(user, "SHOW ROUTINE LOAD"))
                    .isInstanceOf(InvalidJobException.class)
                    .hasMessageContaining("password authentication failed")
                    .hasMessageNotContaining("hunter2");
        }
    }

    /// Returns the URL with the role's credentials.
    private String createRoleAndTable() {
        admin.execute("""
                CREATE ROLE %s LOGIN PASSWORD 'pw'; REVOKE TEMPORARY ON DATABASE %s FROM PUBLIC;
                CREATE SCHEMA shop; CREATE TABLE shop.t (id INT PRIMARY KEY, name TEXT, n SERIAL)""".formatted(role, getDatabaseName()));
        return PostgresSandbox.getShared().getJdbcUrl(getDatabaseName(), role, "pw");
    }

    private String getDatabaseName() {
        return admin.queryRows("SELECT current_database()").getFirst();
    }

    /// Runs `statement`, which must fail, and returns the statements for an administrator to run.
    private static String getRemediationScript(Millrace user, String statement) {
        var failure = catchThrowableOfType(InvalidJobException.class, () -> MillraceFixture.execute(user, statement));
        assertThat(failure).hasMessageContaining("administrator");
        return failure.getRemediations().stream()
                .flatMap(remediation -> remediation.formatStatements().stream())
                .findFirst()
                .orElseThrow();
    }
}
