package io.millrace.datagen;

import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.testkit.SourceContract;
import java.util.Map;

final class GeneratorSourceContractTest extends SourceContract {
    @Override
    protected Factory<Source> factory() {
        return new Factory<>(Source.class, "generator", DataGeneratorSource.OPTIONS, DataGeneratorSource::new);
    }

    @Override
    protected Settings sample() {
        return Settings.of(Map.of("sliceRecordCount", "4", "column", "long:1,1000"));
    }
}
