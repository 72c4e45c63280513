package io.millrace.source.file;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.source.Source;
import java.util.List;

/// Provides the `file` source.
public final class FilePlugin implements Plugin {
    static final Factory<Source> FACTORY = new Factory<>(Source.class, "file", FileSource.OPTIONS, FileSource::new);

    @Override
    public List<Factory<?>> factories() {
        return List.of(FACTORY);
    }
}
