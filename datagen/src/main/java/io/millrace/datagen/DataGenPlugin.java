package io.millrace.datagen;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.sink.Outlet;
import io.millrace.api.source.Source;
import java.util.List;

/// Provides the source type `generator`, and the outlet for the URL `print:`.
public final class DataGenPlugin implements Plugin {
    @Override
    public List<Factory<?>> factories() {
        return List.of(
                new Factory<>(Source.class, "generator", DataGeneratorSource.OPTIONS, DataGeneratorSource::new),
                new Factory<>(Outlet.class, "print", PrintSink.OPTIONS, context -> new PrintSink(context.settings())));
    }
}
