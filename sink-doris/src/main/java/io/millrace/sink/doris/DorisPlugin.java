package io.millrace.sink.doris;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.sink.Outlet;
import java.util.List;

/// Provides the outlet for datasources that have a `load_url`.
public final class DorisPlugin implements Plugin {
    @Override
    public List<Factory<?>> factories() {
        return List.of(new Factory<>(Outlet.class, "doris", DorisOutlet.OPTIONS, DorisOutlet::new));
    }
}
