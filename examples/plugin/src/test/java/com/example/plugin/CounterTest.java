package com.example.plugin;

import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.testkit.SourceContract;

final class CounterTest extends SourceContract {
    @Override
    protected Factory<Source> factory() {
        return ExamplePlugin.COUNTER;
    }

    @Override
    protected Settings sample() {
        return Settings.NONE.with("last", "3");
    }
}
