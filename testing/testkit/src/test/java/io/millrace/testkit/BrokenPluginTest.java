package io.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.ValueText;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Origin;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;

/// Injects a bug into a plugin of each kind, and verifies that its contract detects it. Only this test runs the nested
/// classes.
final class BrokenPluginTest {
    @Test
    void sourceThatSkipsAMessageOnResumeFails() {
        assertThat(listFailedTests(SkippingSource.class))
                .contains("resumesFromAnyMessage()")
                .doesNotContain("rejectsAnUnknownOption()");
    }

    @Test
    void formatThatModifiesItsInputFails() {
        assertThat(listFailedTests(InputModifyingFormat.class))
                .contains("leavesTheBytesUnchanged()")
                .doesNotContain("readsEveryRowOfAMessageInOrder()");
    }

    @Test
    void sinkThatIgnoresConditionsFails() {
        assertThat(listFailedTests(UnconditionalSink.class))
                .contains("writeFailsIfTheVersionDiffersOrTheKeyIsAbsent()", "insertFailsIfTheKeyExists()")
                .doesNotContain("rowsAndProgressCommitTogether()");
    }

    @Test
    void outletThatReportsALoadedBatchAsAbsentFails() {
        assertThat(listFailedTests(AlwaysAbsentOutlet.class)).containsExactly("staleWriterCannotLoadABatchTwice()");
    }

    private static List<String> listFailedTests(Class<?> contract) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(DiscoverySelectors.selectClass(contract))
                .execute()
                .testEvents()
                .failed()
                .map(event -> event.getTestDescriptor().getDisplayName())
                .toList();
    }

    private static <T> T replaceMethod(
            Class<T> type, T delegate, String methodName, Function<Object[], Object> replacement) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    try {
                        return method.getName().equals(methodName)
                                ? replacement.apply(arguments)
                                : method.invoke(delegate, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    static final class SkippingSource extends SourceContract {
        private final MemorySource delegate = new MemorySource();

        @Override
        protected Factory<Source> factory() {
            return new Factory<>(
                    Source.class,
                    "skipping",
                    List.of(),
                    _ -> replaceMethod(Source.class, delegate, "open", arguments -> {
                        boolean skipsMessage = ((Map<?, ?>) arguments[0]).containsValue(new Position("1"));
                        return delegate.open(Map.of(new Split("s"), new Position(skipsMessage ? "2" : "0")), 0);
                    }));
        }

        @Override
        protected Settings sample() {
            delegate.append("s", "a", "b", "c");
            return Settings.NONE;
        }
    }

    /// Decodes lines of tab-separated values, and then overwrites its input.
    static final class InputModifyingFormat extends FormatContract {
        private record LineOrigin(int line, String text) implements Origin {
            @Override
            public byte[] raw() {
                return text.getBytes(UTF_8);
            }
        }

        @Override
        protected Factory<Format> factory() {
            return new Factory<>(
                    Format.class,
                    "modifying",
                    List.of(),
                    _ -> fields -> (bytes, start, end) -> {
                        List<String> lines = new String(bytes, start, end - start, UTF_8)
                                .lines()
                                .toList();
                        for (int index = 0; index < lines.size(); index++) {
                            decodeLine(new LineOrigin(index + 1, lines.get(index)), fields);
                        }
                        Arrays.fill(bytes, start, end, (byte) 0);
                    });
        }

        @Override
        protected byte[] row(String id, String name, String note) {
            return (id + "\t" + name + "\t" + note + "\n").getBytes(UTF_8);
        }

        @Override
        protected byte[] badRow() {
            return "one field\n".getBytes(UTF_8);
        }

        private static void decodeLine(LineOrigin line, Fields fields) {
            String[] values = line.text().split("\t", -1);
            if (values.length != NAMES.size()) {
                fields.badRow(line, "The row does not have 3 fields.");
                return;
            }
            for (int index = 0; index < values.length; index++) {
                byte[] utf8 = values[index].getBytes(UTF_8);
                fields.text(index, utf8, 0, utf8.length);
            }
            fields.endRow(line);
        }
    }

    /// Reports that every ledger write has succeeded. It has only the required methods.
    static final class UnconditionalSink extends SinkContract {
        private final MemorySink delegate = new MemorySink();
        private final MemoryTable table = createMemoryTable(delegate, "t");

        @Override
        protected Sink newSink() {
            return new Sink() {
                @Override
                public String description() {
                    return "unconditional";
                }

                @Override
                public Table describe(TableName name) {
                    return delegate.describe(name);
                }

                @Override
                public Transaction begin(TransactionScope scope) {
                    Transaction transaction = delegate.begin(scope);
                    return replaceMethod(Transaction.class, transaction, "writeLedger", arguments -> {
                        var _ = transaction.writeLedger(((List<?>) arguments[0])
                                .stream().map(LedgerWrite.class::cast).toList());
                        return true;
                    });
                }
            };
        }

        @Override
        protected TableName createTable() {
            return TableName.of("t");
        }

        @Override
        protected List<String> rows() {
            return table.formatRows();
        }
    }

    static final class AlwaysAbsentOutlet extends OutletContract {
        private final Map<String, List<String>> rowsByLabel = new HashMap<>();
        private final List<String> loadedRows = new ArrayList<>();

        @Override
        protected Outlet newOutlet() {
            return new Outlet() {
                @Override
                public String description() {
                    return "a list";
                }

                @Override
                public Table describe(TableName name) {
                    return new Table(
                            name,
                            "",
                            List.of(MemoryTable.integerColumn("id"), MemoryTable.textColumn("name")),
                            List.of());
                }

                @Override
                public void check(WritePlan plan) {}

                @Override
                public Packer pack(WritePlan plan, Path file) {
                    return new ListPacker();
                }

                @Override
                public long send(WritePlan plan, Parcel batch, Path file, long maxRejectedRows) {
                    loadedRows.addAll(rowsByLabel.get(batch.label()));
                    return 0;
                }

                @Override
                public Fate fate(WritePlan plan, Parcel batch) {
                    return Fate.ABSENT;
                }
            };
        }

        @Override
        protected TableName table() {
            return TableName.of("t");
        }

        @Override
        protected List<String> rows() {
            return loadedRows;
        }

        private final class ListPacker implements Outlet.Packer {
            private final List<String> packedRows = new ArrayList<>();

            @Override
            public void add(Chunk chunk, int row) {
                packedRows.add(ValueText.of(chunk.vector(0), row) + "," + ValueText.of(chunk.vector(1), row));
            }

            @Override
            public long size() {
                return packedRows.size();
            }

            @Override
            public Outlet.Parcel finish() {
                String label = "batch" + rowsByLabel.size();
                rowsByLabel.put(label, packedRows);
                return new Outlet.Parcel(label, packedRows.size(), "");
            }

            @Override
            public void close() {}
        }
    }
}
