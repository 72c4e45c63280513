package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.io.MoreFiles;
import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Source;
import io.millrace.core.Millrace;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.job.PluginConfig;
import io.millrace.core.runtime.CreateMode;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.testkit.MemorySource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

/// Checks that every option is persisted. It uses only the option declarations, so it also covers new options.
///
/// No real server accepts all options at once. Each plugin is therefore replaced by a stub that declares the same
/// options, and records the settings that it receives after the restart.
final class EveryOptionTest {
    private static final List<String> CANDIDATE_VALUES = List.of(
            "0",
            "1",
            "2",
            "0.25",
            "7",
            "300000",
            "3333333333",
            "true",
            "false",
            "",
            "|",
            "#",
            "\\",
            "'",
            "\r\n",
            " a = b\n#c ",
            "é杭\u0001",
            "GBK",
            "latin1",
            "Asia/Shanghai",
            "+08:00",
            "broker:9092",
            "orders",
            "OFFSET_BEGINNING",
            "content",
            "SSL",
            "SCRAM-SHA-512",
            "none",
            "read_committed",
            "classic",
            "use_all_dns_ips",
            "DEBUG",
            "ES256",
            "$.a",
            "/data/*.csv",
            "OFFSET_END",
            "explicit",
            "long:1,9",
            "DORIS",
            "delete",
            "pause",
            "continue",
            "record_limit",
            "http://127.0.0.1:8081",
            "global_id",
            "PKCS12",
            "java.lang.String",
            "org.apache.kafka.common.serialization.ByteBufferDeserializer");

    private final PluginRegistry plugins = new PluginRegistry();
    private final Map<Class<?>, Settings> recordedSettings = new ConcurrentHashMap<>();
    private final IdentityHashMap<Option<?>, List<String>> validValuesByOption = new IdentityHashMap<>();
    private Path directory;

    @BeforeTry
    void createDirectory() throws IOException {
        directory = Files.createTempDirectory("millrace-options");
    }

    @AfterTry
    void deleteDirectory() throws IOException {
        MoreFiles.deleteRecursively(directory);
    }

    /// The options of sources and formats are independent, so each try pairs them differently instead of exhaustively.
    @Property(tries = 16, seed = "1")
    void jobKeepsEveryOptionAcrossAlterAndRestart(@ForAll Random random) {
        var sourceNames = new ArrayList<>(plugins.listNames(Source.class));
        List<String> formatNames = plugins.listNames(Format.class);
        Collections.shuffle(sourceNames, random);
        for (int i = 0; i < Math.max(sourceNames.size(), formatNames.size()); i++) {
            assertOptionsPersist(
                    plugins.find(Source.class, sourceNames.get(i % sourceNames.size())).options().stream()
                            .filter(option -> !option.equals(Source.DATASOURCE))
                            .toList(),
                    plugins.find(Format.class, formatNames.get(i % formatNames.size()))
                            .options(),
                    random);
        }
    }

    @Property(tries = 5, seed = "1")
    void datasourceKeepsEveryOptionAcrossRestart(@ForAll Random random) {
        for (String name : plugins.listNames(Sink.class)) {
            List<Option<?>> options = plugins.find(Sink.class, name).options();
            Settings settings = selectValues(options, random).with(Sink.URL.name(), "recording:" + name);
            Factory<Sink> sink = createRecordingFactory(
                    Sink.class,
                    options,
                    () -> plugins.find(Sink.class, "jdbc")
                            .create(new Context("", Settings.NONE.with(Sink.URL.name(), getTargetUrl()), _ -> {})));
            try (Millrace millrace = openMillrace(sink)) {
                millrace.getDatasources().createDatasource("other", settings, CreateMode.REPLACE);
            }
            recordedSettings.clear();

            try (Millrace millrace = openMillrace(sink)) {
                var _ = millrace.getDatasources().describeDatasource("other");
            }

            assertThat(recordedSettings.get(Sink.class).values()).isEqualTo(settings.values());
        }
    }

    private void assertOptionsPersist(List<Option<?>> sourceOptions, List<Option<?>> formatOptions, Random random) {
        var stream = new MemorySource();
        stream.append("s");
        Factory<Source> source = createRecordingFactory(Source.class, sourceOptions, () -> stream);
        Factory<Format> format = createRecordingFactory(Format.class, formatOptions, () -> new Format() {
            @Override
            public Decoder open(Fields out) {
                return (_, _, _) -> {};
            }

            @Override
            public boolean findsFieldsByName() {
                return true;
            }
        });
        List<Option<?>> properties = JobOptions.ALL.stream()
                .filter(option -> !List.of(JobOptions.DATASOURCE, JobOptions.LEDGER, JobOptions.FILE_ROOT)
                        .contains(option))
                .toList();
        Job job = Job.builder("j" + random.nextInt(Integer.MAX_VALUE), "t")
                .properties(withColumnOptions(selectValues(properties, random), "a"))
                .source(new PluginConfig(source.name(), selectValues(sourceOptions, random)))
                .format(new PluginConfig(format.name(), selectValues(formatOptions, random)))
                .build();
        Settings newProperties =
                withColumnOptions(selectValues(selectAlterableOptions(properties, random), random), "b");
        Settings newSource = selectValues(selectAlterableOptions(sourceOptions, random), random);
        Settings newFormat = selectValues(selectAlterableOptions(formatOptions, random), random);
        try (Millrace millrace = openMillrace(source, format)) {
            MillraceFixture.execute(
                    millrace, "CREATE TABLE IF NOT EXISTS t (a INT NOT NULL UNIQUE, b INT NOT NULL UNIQUE)");
            millrace.create(job);
            millrace.lifecycle().pause(job.name());
            millrace.alter(job.name(), JobUpdate.of(newProperties, newSource, newFormat));
            millrace.lifecycle().resume(job.name(), false);
        }

        try (Millrace millrace = openMillrace(source, format)) {
            millrace.create(job);
            assertThat(millrace.report(job.name()).job().properties().values())
                    .isEqualTo(job.properties().with(newProperties).values());
            recordedSettings.clear();
            millrace.catchUp(job.name());
        }

        assertThat(recordedSettings.get(Source.class).values())
                .isEqualTo(job.source().settings().with(newSource).values());
        assertThat(recordedSettings.get(Format.class).values())
                .isEqualTo(job.format().settings().with(newFormat).values());
    }

    /// Sets the options that are validated against the table and its columns.
    private static Settings withColumnOptions(Settings properties, String column) {
        return properties
                .with(JobOptions.TABLE_PREFIX.name(), "false")
                .with(JobOptions.CONFLICT_KEY.name(), column)
                .with(JobOptions.MERGE_CONDITION.name(), column);
    }

    private <T> Factory<T> createRecordingFactory(Class<T> kind, List<Option<?>> options, Supplier<T> instance) {
        return new Factory<>(kind, "recording", options, context -> {
            recordedSettings.put(kind, context.settings());
            return instance.get();
        });
    }

    private Millrace openMillrace(Factory<?>... factories) {
        return Millrace.builder(getTargetUrl())
                .home(Home.at(directory.resolve("home")))
                .plugin(() -> List.of(factories))
                .open();
    }

    private String getTargetUrl() {
        return "jdbc:sqlite:" + directory.resolve("target.db");
    }

    /// Returns a random subset of `options`, without those that reposition a job, which are not persisted.
    private static List<Option<?>> selectAlterableOptions(List<Option<?>> options, Random random) {
        return options.stream()
                .filter(option -> option.alterEffect() == Option.AlterEffect.NONE && random.nextBoolean())
                .toList();
    }

    /// Returns a valid non-default value for each of `options`.
    private Settings selectValues(List<Option<?>> options, Random random) {
        var values = new HashMap<String, String>();
        for (Option<?> option : options) {
            List<String> validValues = validValuesByOption.computeIfAbsent(option, EveryOptionTest::listValidValues);
            values.put(option.name(), validValues.get(random.nextInt(validValues.size())));
        }
        return Settings.of(values);
    }

    private static List<String> listValidValues(Option<?> option) {
        List<String> validValues = CANDIDATE_VALUES.stream()
                .filter(value -> !List.of(value).equals(option.defaultValues())
                        && option.normalizer().apply(value).equals(value)
                        && catchThrowable(() -> option.parser().apply(List.of(value))) == null)
                .toList();
        assertThat(validValues)
                .as("candidate values that %s accepts", option.name())
                .isNotEmpty();
        return validValues;
    }
}
