package io.millrace.sink.jdbc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.FileAccess;
import io.millrace.api.sink.DdlInterpreter;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the generic dialect. In Oracle mode, H2 also stores an empty string as NULL.
@ParameterizedClass
@ValueSource(strings = {"REGULAR", "Oracle"})
final class H2SinkTest extends JdbcSinkContract {
    @Parameter
    String mode;

    @TempDir
    Path directory;

    @Override
    String getUrl() {
        return "jdbc:h2:%s;MODE=%s".formatted(directory.resolve("test"), mode);
    }

    @Test
    void definitionIsNotDescribedBecauseItsDdlCannotBeRolledBack() {
        Sink sink = openSink();

        assertThatThrownBy(() -> ((DdlInterpreter) sink)
                        .describeDefinition(TableName.of("u"), "u (id INT)", FileAccess.UNRESTRICTED))
                .hasMessageContaining("Create the table first");
        assertThatThrownBy(() -> sink.describe(TableName.of("u"))).hasMessageContaining("There is no table");
    }

    @Override
    protected TableName createTable() {
        return TableName.of(super.createTable().name().toUpperCase(Locale.ROOT));
    }
}
