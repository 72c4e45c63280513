package io.millrace.datax;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.sink.TableName;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WriterConfigTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TRUNCATE TABLE `shop`.`T`           | true
            delete from t                       | true
            DELETE FROM t WHERE 1 = 1           | true
            DROP TABLE t; CREATE TABLE t(a INT) | true
            DELETE FROM t WHERE day = 1         | false
            DELETE FROM t WHERE 1 = 1 AND a = 2 | false
            TRUNCATE TABLE t PARTITION (p1)     | false
            ALTER TABLE t TRUNCATE PARTITION p1 | false
            TRUNCATE t_staging                  | false
            """)
    void preSqlEmptiesTheTargetOnlyIfItDeletesAllRowsOfTheTable(String sql, boolean isExpected) {
        var writer = new WriterConfig(
                Optional.empty(),
                Settings.NONE,
                TableName.of("t"),
                List.of(),
                List.of(sql),
                List.of(),
                "insert",
                Settings.NONE);

        assertThat(writer.emptiesTarget()).isEqualTo(isExpected);
    }
}
