package io.millrace.sink.doris;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.testkit.OutletContract;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(FakeDorisServer.Mode.class)
final class DorisOutletContractTest extends OutletContract {
    @AutoClose
    private final FakeDorisServer doris = new FakeDorisServer();

    DorisOutletContractTest(FakeDorisServer.Mode mode) throws IOException {
        doris.mode = mode;
    }

    @Override
    protected Outlet newOutlet() {
        Settings settings = Settings.NONE
                .with("url", "jdbc:mysql://%s/db".formatted(doris.getLoadUrl()))
                .with("load_url", doris.getLoadUrl())
                .with("user", "loader")
                .with("password", FakeDorisServer.PASSWORD);
        return new PluginRegistry().find(Outlet.class, "doris").create(new Context("", settings, _ -> {}));
    }

    @Override
    protected TableName table() {
        return TableName.of("t");
    }

    @Override
    protected List<String> rows() {
        return doris.getRows().stream().map(row -> row.replace('|', ',')).toList();
    }
}
