package com.example.plugin;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.format.Format;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Source;
import java.util.List;

public final class ExamplePlugin implements Plugin {
    static final Factory<Format> FORM = new Factory<>(Format.class, "form", List.of(), _ -> new FormFormat());
    static final Factory<Source> COUNTER = new Factory<>(Source.class, "counter", List.of(Counter.LAST), Counter::new);
    static final Factory<Outlet> DIRECTORY =
            new Factory<>(Outlet.class, "folder", List.of(Sink.URL), DirectoryOutlet::new);

    @Override
    public List<Factory<?>> factories() {
        return List.of(FORM, COUNTER, DIRECTORY);
    }
}
