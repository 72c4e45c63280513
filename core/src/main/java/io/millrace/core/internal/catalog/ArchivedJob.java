package io.millrace.core.internal.catalog;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.millrace.api.ErrorCode;
import io.millrace.api.Settings;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobCodec;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// What the [JobArchive] keeps of a file load or a batch run.
///
/// @param record the job, with only the parts of its definition that identify the rows that it has read
/// @param progress the positions and counters of a file load
public record ArchivedJob(JobRecord record, List<SplitProgress> progress) {
    /// Returns the entry for `job`, whose definition is not corrupt.
    public static ArchivedJob of(StoredJob job) {
        BoundJob definition = job.getDefinition();
        Job full = definition.job();
        boolean isFileLoad = job.record().kind() == JobKind.FILE_LOAD;
        Settings valueFormats = full.format()
                .settings()
                .filterKeys(key ->
                        isFileLoad && ValueFormatOptions.OPTIONS.stream().anyMatch(option -> option.matchesKey(key)));
        Job reduced = Job.builder(full.name(), full.table())
                .source(full.source())
                .format(new PluginConfig(full.format().type(), valueFormats))
                .columns(isFileLoad ? List.of() : full.columns())
                .computedColumns(isFileLoad ? List.of() : full.computedColumns())
                .comment(full.comment())
                .build();
        TableBinding binding = TableBinding.createUnbound(definition.binding().table())
                .withTableId(definition.binding().tableId());
        String text = JobCodec.encode(new BoundJob(reduced, binding));
        return new ArchivedJob(job.record().withDefinition(text, text), isFileLoad ? job.readProgress() : List.of());
    }

    /// Returns the entry that replaces the one of `record`, like a new revision of a stored job.
    public static ArchivedJob createNextRevision(JobRecord record, List<SplitProgress> progress) {
        return new ArchivedJob(
                new JobRecord(
                        record.id(),
                        record.name(),
                        record.kind(),
                        record.revision() + 1,
                        record.created(),
                        record.status(),
                        record.definition(),
                        record.original(),
                        null),
                progress);
    }

    JobRecord createRestoredRecord(long id, Instant now) {
        return new JobRecord(
                id,
                record.name(),
                record.kind(),
                0,
                now,
                JobRecord.Status.of(JobRecord.State.PAUSED, now),
                record.definition(),
                record.original(),
                null);
    }

    Position encode() {
        List<String> job = List.of(
                Long.toString(record.id()),
                record.name(),
                record.kind().name(),
                Long.toString(record.revision()),
                record.created().toString(),
                record.status().state().name(),
                record.status().errorCode().name());
        List<String> splits = progress.stream()
                .flatMap(split -> Stream.of(
                        split.split().id(),
                        split.nextPosition().token(),
                        split.counters().toList().stream().map(String::valueOf).collect(joining(" "))))
                .toList();
        // The keys of the definition differ from those of settings, so one text has both.
        return new Position(record.definition() + JobCodec.encode(new Settings(Map.of("job", job, "splits", splits))));
    }

    static ArchivedJob decode(Position position) {
        Settings settings = JobCodec.decodeSettings(position.token());
        List<String> job = settings.getValues("job");
        Instant created = Instant.parse(job.get(4));
        String definition = JobCodec.encode(
                new BoundJob(JobCodec.decodeJob(position.token()), JobCodec.decodeBinding(position.token())));
        var record = new JobRecord(
                Long.parseLong(job.get(0)),
                job.get(1),
                JobKind.valueOf(job.get(2)),
                Long.parseLong(job.get(3)),
                created,
                new JobRecord.Status(JobRecord.State.valueOf(job.get(5)), created, ErrorCode.valueOf(job.get(6)), ""),
                definition,
                definition,
                null);
        List<SplitProgress> progress = Lists.partition(settings.getValues("splits"), 3).stream()
                .map(fields -> SplitProgress.createInitial(
                                new Split(fields.get(0)), new Position(fields.get(1)), created)
                        .withCounters(
                                LoadCounters.fromList(Stream.of(fields.get(2).split(" ", -1))
                                        .map(Long::valueOf)
                                        .toList())))
                .toList();
        return new ArchivedJob(record, progress);
    }
}
