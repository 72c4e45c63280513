package io.millrace.source.jdbc;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.format.Format;
import io.millrace.api.source.Source;
import java.util.List;

/// Provides the source type `jdbc` and the format of its rows.
public final class JdbcSourcePlugin implements Plugin {
    @Override
    public List<Factory<?>> factories() {
        return List.of(
                new Factory<>(Source.class, "jdbc", ReadOptions.ALL, JdbcSource::new),
                new Factory<Format>(
                        Format.class,
                        "jdbc",
                        List.of(RowDecoder.ROUND_FRACTIONS),
                        context -> fields ->
                                new RowDecoder(fields, context.settings().get(RowDecoder.ROUND_FRACTIONS))));
    }
}
