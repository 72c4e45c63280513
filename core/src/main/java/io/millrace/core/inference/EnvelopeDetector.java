package io.millrace.core.inference;

import static java.util.Objects.requireNonNull;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Settings;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Format;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.EnvelopeFactory;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.schema.row.FieldSelection;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Recognizes change events, by reading the first messages of an input with each envelope.
record EnvelopeDetector(
        JobPluginFactory pluginFactory, DetectionInput input, Consumer<DetectionWarning> warningListener) {
    private static final int MAX_MESSAGE_COUNT = 200;

    /// Returns a job that creates and updates the tables of the events, or an empty `Optional` if the messages are not
    /// change events.
    ///
    /// @throws InvalidJobException if `job` specifies an envelope that the messages do not have
    Optional<InferredJob> detectMirror(Job job) {
        Optional<EnvelopeType> declaredType = job.findEnvelope();
        if (declaredType.isPresent()) {
            return Optional.of(tryEnvelope(job)
                    .orElseThrow(() -> new InvalidJobException(
                            "The first %d messages have no row of ENVELOPE = '%s', or most are not valid events. Specify another envelope, or none."
                                    .formatted(MAX_MESSAGE_COUNT, declaredType.get()))));
        } else if (!job.columns().isEmpty()
                || job.format().settings().values().containsKey(FieldSelection.ROOT.name())) {
            return Optional.empty();
        }
        return Stream.of(EnvelopeType.values())
                .flatMap(type -> tryCandidate(FormatSelection.addFormatSettings(
                                job, Settings.NONE.with(EnvelopeType.OPTION.name(), type.name())))
                        .stream())
                .findFirst();
    }

    private Optional<InferredJob> tryCandidate(Job job) {
        try {
            return tryEnvelope(job);
        } catch (InvalidJobException _) {
            // The format or one of the user's options excludes this envelope.
            return Optional.empty();
        } catch (OutageException e) {
            throw e;
        } catch (MillraceException e) {
            // Flattened events look like other messages that Debezium sends, so only the user can declare them.
            warningListener.accept(new DetectionWarning(e.getReason(), e.getRemediations()));
            return Optional.empty();
        }
    }

    private Optional<InferredJob> tryEnvelope(Job job) {
        try (Format format = pluginFactory.createFormat(job, _ -> {});
                EnvelopeReader reader = requireNonNull(EnvelopeFactory.createEnvelope(job, format))
                        .openReader()) {
            var sample = new EventSample(reader);
            input.scan(format.cutter(List.of()), sample);
            if (sample.tableNames.isEmpty() || 2 * sample.invalidCount > sample.messageCount) {
                return Optional.empty();
            }
            if (sample.lacksTypes) {
                sample.warnings.add(
                        job.findEnvelope().equals(Optional.of(EnvelopeType.DEBEZIUM))
                                ? "The events declare no types, so the job pauses at a missing table or column. Create the tables first, or enable schemas in the connector. To store numbers and strings as they are, add 'infer_column_types' = 'true' to the job's PROPERTIES."
                                : "The events declare no types, so the job infers the columns from the values. For exact types, create the tables first.");
            }
            sample.warnings.forEach(warning -> warningListener.accept(DetectionWarning.of(warning)));
            Settings properties = Settings.NONE
                    .with(JobOptions.CREATE_TABLES.name(), "true")
                    .with(JobOptions.SCHEMA_EVOLUTION.name(), "add_columns");
            return Optional.of(new InferredJob(
                    job.toBuilder()
                            .properties(properties.with(job.properties()))
                            .build(),
                    sample.tableNames));
        }
    }

    /// The outcome of reading the first messages with one envelope.
    private final class EventSample implements DetectionInput.RecordVisitor {
        final Set<String> tableNames = new TreeSet<>();
        final Set<String> warnings = new LinkedHashSet<>();
        int messageCount;
        int invalidCount;
        boolean lacksTypes;
        private final EnvelopeReader reader;
        private byte @Nullable [] header;

        EventSample(EnvelopeReader reader) {
            this.reader = reader;
        }

        @Override
        public void visitHeader(byte[] fileHeader) {
            header = fileHeader;
        }

        @Override
        public boolean visitRecord(byte[] bytes, int start, int end) {
            var message = new SampledMessage(
                    ByteBuffer.wrap(bytes, start, end - start),
                    header,
                    input.getContext() instanceof MessageMetadata metadata ? metadata : MessageMetadata.NONE,
                    input.getLineNumber());
            ChangeEvent event = reader.readEvent(message);
            invalidCount += event.kind() == ChangeEvent.Kind.INVALID ? 1 : 0;
            reader.describeTable(message).ifPresent(table -> {
                tableNames.add(event.table() == null ? "" : event.table().name());
                warnings.addAll(reader.listWarnings(message));
                lacksTypes |= !table.hasDeclaredTypes();
            });
            return ++messageCount < MAX_MESSAGE_COUNT;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record SampledMessage(ByteBuffer value, byte @Nullable [] head, MessageMetadata envelope, long line)
            implements Message {
        @Override
        public Position position() {
            return new Position(Long.toString(line));
        }

        @Override
        public String location() {
            return "position %d of the sample".formatted(line);
        }
    }
}
