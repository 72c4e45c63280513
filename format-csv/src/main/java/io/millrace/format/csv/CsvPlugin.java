package io.millrace.format.csv;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.format.Format;
import java.util.List;

/// Provides the `csv` format.
public final class CsvPlugin implements Plugin {
    static final Factory<Format> FACTORY =
            new Factory<>(Format.class, "csv", CsvOptions.ALL, context -> CsvFormat.of(context.settings()));

    @Override
    public List<Factory<?>> factories() {
        return List.of(FACTORY);
    }
}
