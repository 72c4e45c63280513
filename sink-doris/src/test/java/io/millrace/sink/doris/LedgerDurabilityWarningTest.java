package io.millrace.sink.doris;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LedgerDurabilityWarningTest {
    @ParameterizedTest
    @CsvSource({"MEMORY, true", "WAL, false"})
    void createWarnsOfALedgerThatCanLoseCommits(String journalMode, boolean isWarningExpected, @TempDir Path directory)
            throws IOException {
        try (var doris = new FakeDorisServer();
                var fixture = new MillraceFixture(
                        TestDatabase.SQLITE.createDatabase(directory) + "?journal_mode=" + journalMode)) {
            fixture.execute(
                    "CREATE DATASOURCE doris ('url' = 'jdbc:mysql://%s/db', 'load_url' = '%<s', 'user' = 'loader', 'password' = '%s')"
                            .formatted(doris.getLoadUrl(), FakeDorisServer.PASSWORD));

            var result = fixture.execute(
                    "CREATE ROUTINE LOAD j ON t PROPERTIES ('datasource' = 'doris', 'ledger' = 'target')"
                            + MillraceFixture.FROM_MEMORY);

            assertThat(result.notices().stream()
                            .anyMatch(notice -> notice.matches(".*loaded twice.*journal_mode = memory.*")))
                    .isEqualTo(isWarningExpected);
        }
    }
}
