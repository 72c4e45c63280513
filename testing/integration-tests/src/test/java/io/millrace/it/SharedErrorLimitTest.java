package io.millrace.it;

import static io.millrace.fixtures.MillraceFixture.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.Intake;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.DatabaseTestBase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/// Tests the error limits of a job whose splits are loaded by two intakes, as by the tasks of a connector.
@ParameterizedClass
@EnumSource(TestDatabase.class)
final class SharedErrorLimitTest extends DatabaseTestBase {
    private static final String OWNER = "framework";

    @Test
    void batchIsCheckedAgainstRejectsThatWereCommittedWhileItWasOpen() {
        fixture.memorySource.append("s", "1", "x", "x", "x");
        fixture.memorySource.append("other", "x", "2", "x", "3", "x", "4");
        fixture.execute("CREATE TABLE t (id INT)");
        String statement =
                "CREATE ROUTINE LOAD j ON t PROPERTIES ('max_error_number' = '5')" + MillraceFixture.FROM_MEMORY;
        Job job =
                ((Statement.Create) Script.parse(statement).entries().getFirst().statement()).job();
        Millrace millrace = fixture.getMillrace();

        try (Run _ = millrace.hold(job, CreateMode.IF_NOT_EXISTS, OWNER, _ -> {});
                Intake first = openIntake(job, "s", () -> {});
                Intake second = openIntake(job, "other", () -> pollUntilRejected(first, 3))) {
            waitUntilAsserted(() ->
                    assertThatThrownBy(second::poll).hasMessageContaining("6 invalid rows exceed the limit of 5"));
        }

        assertThat(countRejects()).isEqualTo(5);
        assertThat(fixture.selectRows()).containsExactly("1", "2", "3");
    }

    private void pollUntilRejected(Intake intake, int expectedCount) {
        waitUntilAsserted(() -> {
            var _ = intake.poll();
            assertThat(countRejects()).isGreaterThanOrEqualTo(expectedCount);
        });
    }

    private int countRejects() {
        return fixture.execute("SHOW ROUTINE LOAD ERRORS FOR j").rows().size();
    }

    /// Opens an intake of `split`, which runs `afterRead` between reading messages and committing them.
    private Intake openIntake(Job job, String split, Runnable afterRead) {
        Intake intake = fixture.getMillrace().intake(job, OWNER, new Intake.ReaderProvider() {
            @Override
            public void validateJob(Job storedJob) {}

            @Override
            public SplitReader openReader(Source source, Map<Split, Position> positions) {
                SplitReader reader = source.open(positions, Long.MAX_VALUE);
                return (feed, _) -> {
                    boolean isAtEnd = reader.poll(feed, Duration.ZERO);
                    afterRead.run();
                    return isAtEnd;
                };
            }
        });
        intake.assignSplits(Set.of(new Split(split)));
        return intake;
    }
}
