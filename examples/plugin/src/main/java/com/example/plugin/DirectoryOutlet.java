package com.example.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Outlet.Fate;
import io.millrace.api.sink.Outlet.Packer;
import io.millrace.api.sink.Outlet.Parcel;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import java.io.IOException;
import java.io.Writer;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;

/// Writes each batch as a file in [FormFormat], under the URL `folder:/path`. A table is a subdirectory, whose
/// file `columns` has one column name on each line.
final class DirectoryOutlet implements Outlet {
    private final Path root;

    DirectoryOutlet(Context context) {
        root = Path.of(context.settings().get(Sink.URL).substring("folder:".length()));
    }

    @Override
    public String description() {
        return "the directory " + root;
    }

    @Override
    public Table describe(TableName name) {
        Path file = root.resolve(name.name()).resolve("columns");
        try {
            List<Column> columns = Files.readAllLines(file).stream()
                    .map(column -> new Column(column, Type.Text.UNLIMITED, "text", true, Column.Fill.NULL))
                    .toList();
            return new Table(name, "", columns, List.of());
        } catch (IOException e) {
            throw new InvalidJobException(
                    "Cannot read %s. Create it, with one column name on each line.".formatted(file), e);
        }
    }

    @Override
    public void check(WritePlan plan) {
        if (plan.mode() != WriteMode.INSERT || !plan.partitions().isEmpty()) {
            throw new InvalidJobException("This target supports only inserts. Remove IGNORE, REPLACE and PARTITION.");
        }
    }

    @Override
    public Packer pack(WritePlan plan, Path file) throws IOException {
        Writer out = Files.newBufferedWriter(file);
        return new Packer() {
            private long rowCount;
            private long sizeBytes;

            @Override
            public void add(Chunk chunk, int row) throws IOException {
                var line = new StringJoiner("&", "", "\n");
                for (int i = 0; i < chunk.width(); i++) {
                    if (!chunk.vector(i).isNull(row)) {
                        String value = URLEncoder.encode(ValueText.of(chunk.vector(i), row), UTF_8);
                        line.add(plan.columns().get(i).name() + "=" + value);
                    }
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
                return new Parcel(UUID.randomUUID().toString(), rowCount, "");
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    /// The file is moved atomically to a name that is its label, so sending a batch again is idempotent.
    @Override
    public long send(WritePlan plan, Parcel batch, Path file, long maxInvalidRows) {
        Path batchFile = getBatchFile(plan, batch);
        try {
            Path temporaryFile = batchFile.resolveSibling("." + UUID.randomUUID());
            Files.write(
                    temporaryFile, Files.readAllBytes(file), StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
            Files.move(temporaryFile, batchFile, StandardCopyOption.ATOMIC_MOVE);
            try (var directory = FileChannel.open(batchFile.getParent())) {
                directory.force(true);
            }
            return 0;
        } catch (IOException e) {
            throw new OutageException("Cannot write %s.".formatted(batchFile), e);
        }
    }

    @Override
    public Fate fate(WritePlan plan, Parcel batch) {
        return Files.exists(getBatchFile(plan, batch)) ? Fate.LOADED : Fate.ABSENT;
    }

    private Path getBatchFile(WritePlan plan, Parcel batch) {
        return root.resolve(plan.table().name().name()).resolve(batch.label() + ".form");
    }
}
