package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestTopic;
import io.millrace.sandbox.PostgresSandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// What statements report when a job's topic changes, or another job reads it.
final class TopicChangeTest {
    private final TestTopic topic = TestTopic.of(1);

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @BeforeEach
    void createJob() {
        fixture.execute("CREATE TABLE t (id INT, name TEXT); CREATE TABLE u (id INT, name TEXT)");
        topic.send(0, "1,a", "2,a");
        fixture.execute("CREATE ROUTINE LOAD j ON t" + topic.formatFromClause());
    }

    @Test
    void replacementReportsWhereEachTopicContinues() {
        TestTopic other = TestTopic.of(1);
        fixture.load();

        assertThat(executeForText("CREATE OR REPLACE ROUTINE LOAD j ON t" + other.formatFromClause()))
                .isEqualTo(
                        "Replaced the definition of the job j. Changed kafka_topic from '%1$s' to '%2$s'. It no longer reads %1$s-0, whose progress stays stored. It now reads %2$s-0 from 0.",
                        topic.name(), other.name());
        assertThat(executeForText("CREATE OR REPLACE ROUTINE LOAD j ON t" + topic.formatFromClause()))
                .endsWith("It now reads %s-0 from 2.".formatted(topic.name()));
        assertThat(executeForText("CREATE OR REPLACE ROUTINE LOAD j ON u"
                        + topic.formatFromClause().replace("OFFSET_BEGINNING", "1")))
                .contains(
                        "the table from",
                        "It keeps its progress.",
                        "kafka_offsets does not move stored progress",
                        "with RESET");
    }

    @Test
    void onlyALiveJobOnTheSameTopicAndTableCausesAWarning() {
        String warning = "The job j also loads the topic '%s' into public.t.".formatted(topic.name());

        assertThat(executeForText("CREATE ROUTINE LOAD other_table ON u" + topic.formatFromClause()))
                .doesNotContain("also loads");
        assertThat(executeForText("CREATE ROUTINE LOAD k ON t" + TestTopic.of(1).formatFromClause()))
                .doesNotContain("also loads");
        assertThat(executeForText("PAUSE ROUTINE LOAD k; ALTER ROUTINE LOAD k FROM KAFKA ('kafka_topic' = '%s')"
                        .formatted(topic.name())))
                .contains(warning);
        assertThat(executeForText("CREATE ROUTINE LOAD second ON t" + topic.formatFromClause()))
                .contains(warning);
        assertThat(executeForText("CREATE OR REPLACE ROUTINE LOAD other_table ON t" + topic.formatFromClause()))
                .contains(warning);
        assertThat(executeForText("STOP ROUTINE LOAD j; CREATE ROUTINE LOAD third ON t" + topic.formatFromClause()))
                .doesNotContain(warning);
    }

    private String executeForText(String statement) {
        return String.join("\n", fixture.execute(statement).notices());
    }
}
