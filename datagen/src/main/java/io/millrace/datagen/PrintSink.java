package io.millrace.datagen;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/// Prints rows, or appends them to a file. A table's name is its column count: the table `3` has three text columns.
final class PrintSink implements Outlet {
    private static final Option<Boolean> PRINT =
            Option.flag("print").orElse("true").help("Whether to print rows to standard output.");
    private static final Option<String> DELIMITER =
            Option.text("fieldDelimiter").orElse("\t").help("The separator between two values.");
    private static final Option<Path> FILE = Option.text("file")
            .map(Path::of)
            .namesFile()
            .help("A file to append the rows to, instead of printing them.");
    private static final Option<Boolean> OVERWRITE = Option.flag("overwrite")
            .orElse("false")
            .help("Whether each new run of a job file replaces the file, as DataX does.");
    static final List<Option<?>> OPTIONS = List.of(Sink.URL, PRINT, DELIMITER, FILE, OVERWRITE);

    private final Settings settings;
    private final Optional<OutputFile> outputFile;

    PrintSink(Settings settings) {
        this.settings = settings;
        outputFile = settings.find(FILE).map(path -> new OutputFile(path, settings.get(OVERWRITE)));
    }

    @Override
    public String description() {
        return settings.find(FILE).map(Path::toString).orElse("standard output");
    }

    @Override
    public Table describe(TableName name) {
        if (!name.name().matches("[1-9]\\d{0,3}")) {
            throw new InvalidJobException("To print rows, specify their column count as the table name.");
        }
        List<Column> columns = IntStream.rangeClosed(1, Integer.parseInt(name.name()))
                .mapToObj(number -> new Column("c" + number, Type.Text.UNLIMITED, "TEXT", true, Column.Fill.NULL))
                .toList();
        return new Table(name, "", columns, List.of());
    }

    @Override
    public void check(WritePlan plan) {
        outputFile.ifPresent(OutputFile::checkPath);
    }

    @Override
    public void startRun() {
        outputFile.filter(OutputFile::isExclusive).ifPresent(OutputFile::recreateFile);
    }

    @Override
    public void finishRun() {
        outputFile.filter(OutputFile::isExclusive).ifPresent(OutputFile::deleteJournal);
    }

    @Override
    public Packer pack(WritePlan plan, Path file) throws IOException {
        Writer out = Files.newBufferedWriter(file);
        String delimiter = settings.get(DELIMITER);
        // Control characters in a value must not reach the terminal.
        UnaryOperator<String> sanitizer =
                settings.find(FILE).isPresent() ? text -> text : Wording::escapeControlCharacters;
        return new Packer() {
            private long rowCount;
            private long sizeBytes;

            @Override
            public void add(Chunk chunk, int row) throws IOException {
                var line = new StringJoiner(delimiter, "", "\n");
                for (int column = 0; column < chunk.width(); column++) {
                    ColumnVector vector = chunk.vector(column);
                    line.add(vector.isNull(row) ? "null" : sanitizer.apply(ValueText.of(vector, row)));
                }
                out.write(line.toString());
                rowCount++;
                sizeBytes += line.length();
            }

            @Override
            public long size() {
                return sizeBytes;
            }

            @Override
            public Parcel finish() throws IOException {
                out.close();
                String journalOffset = outputFile
                        .map(OutputFile::getJournalSize)
                        .map(String::valueOf)
                        .orElse("");
                return new Parcel(UUID.randomUUID().toString(), rowCount, journalOffset);
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    @Override
    public synchronized long send(WritePlan plan, Parcel batch, Path file, long maxErrorCount) {
        if (outputFile.isPresent()) {
            outputFile.get().checkUnchanged();
            outputFile
                    .get()
                    .appendBatch(batch.label(), batch.note().isEmpty() ? 0 : Long.parseLong(batch.note()), file);
        } else if (settings.get(PRINT)) {
            try {
                Files.copy(file, System.out);
                System.out.flush();
            } catch (IOException e) {
                throw new MillraceException("Cannot write to %s (%s).".formatted(description(), e), e);
            }
        }
        return 0;
    }

    @Override
    public Fate fate(WritePlan plan, Parcel batch) {
        if (outputFile.isEmpty()) {
            return settings.get(PRINT) ? Fate.FORGOTTEN : Fate.ABSENT;
        }
        // Version 0.1.0 wrote no journal, so its pending batches have an empty note.
        return batch.note().isEmpty()
                ? Fate.FORGOTTEN
                : outputFile.get().findLoadState(batch.label(), Long.parseLong(batch.note()));
    }
}
