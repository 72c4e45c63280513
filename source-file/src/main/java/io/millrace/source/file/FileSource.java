package io.millrace.source.file;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Wording;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.source.file.FileMatcher.IdentityMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// Finds the files that match a glob. Each file is a [split][SplitName].
final class FileSource implements Source, Gauge {
    private static final Option<List<Glob>> PATH = Option.list("path")
            .map(paths -> paths.stream().map(Glob::new).toList())
            .withNormalizer(Glob::toAbsolutePattern)
            .namesFiles(pattern -> List.of(new Glob(pattern).getBase()))
            .required()
            .alterEffect(Option.AlterEffect.SPLIT_FILTER)
            .help("A file, a glob such as 'data/*.csv', or a list of them. Files that match later are also loaded.");
    private static final Option<Boolean> STARTS_AT_END = Option.text("file_offsets")
            .map(FileSource::isOffsetEnd)
            .orElse("OFFSET_BEGINNING")
            .alterEffect(Option.AlterEffect.START_POSITION)
            .help("OFFSET_BEGINNING, or OFFSET_END to skip the current content of the files.");
    private static final Option<Duration> LINE_IDLE_TIMEOUT = Option.integer("line_idle_timeout", 0, Integer.MAX_VALUE)
            .map(Duration::ofSeconds)
            .orElse("60")
            .help(
                    "The number of seconds for which a file must be unchanged before an unterminated last line is loaded.");
    private static final Option<IdentityMode> FILE_IDENTITY = Option.text("file_identity")
            .map(FileSource::parseIdentityMode)
            .orElse("inode")
            .help(
                    "How a file at a new path is identified as a known file: by `inode` and content, or by `content` only.");
    static final List<Option<?>> OPTIONS = List.of(PATH, STARTS_AT_END, LINE_IDLE_TIMEOUT, FILE_IDENTITY);

    private final Context context;
    private final List<Glob> globs;
    private final FileTracker tracker;
    private volatile Duration lineIdleTimeout;

    FileSource(Context context) {
        this.context = context;
        globs = context.settings().get(PATH);
        lineIdleTimeout = context.settings().get(LINE_IDLE_TIMEOUT);
        tracker = new FileTracker(
                () -> globs.stream().flatMap(glob -> glob.listFiles().stream()).toList(),
                this::covers,
                context.settings().get(FILE_IDENTITY));
    }

    @Override
    public void restorePositions(Map<Split, Position> committed) {
        tracker.addPositions(committed);
    }

    @Override
    public Map<Split, Position> start(Set<Split> knownSplits) {
        return resolveStartPositions(knownSplits, context.settings().get(STARTS_AT_END));
    }

    /// Starts at the beginning, because a file cannot be read backwards. A preview commits nothing, so it does not wait
    /// for an unterminated last line.
    @Override
    public Map<Split, Position> preview(int messageCount) {
        lineIdleTimeout = Duration.ZERO;
        return resolveStartPositions(Set.of(), false);
    }

    private Map<Split, Position> resolveStartPositions(Set<Split> knownSplits, boolean startsAtEnd) {
        FileMatcher.Result<Split> match = tracker.matchFiles();
        match.listNewFiles().forEach(file -> context.files().checkPath(file.path()));
        var literalPaths = new HashSet<Path>();
        for (Glob glob : globs) {
            glob.getLiteralPath().filter(path -> !Files.isDirectory(path)).ifPresent(literalPaths::add);
            boolean isDirectory =
                    glob.getLiteralPath().filter(Files::isDirectory).isPresent();
            // OFFSET_END accepts a missing file, because that is how a user skips a deleted file.
            boolean hasMatch = (startsAtEnd && glob.getLiteralPath().isPresent() && !isDirectory)
                    || match.selected().stream().map(FileStat::path).anyMatch(glob::matches);
            if (!hasMatch && knownSplits.stream().noneMatch(this::covers)) {
                throw new InvalidJobException("No file matches %s. %s"
                        .formatted(
                                glob,
                                isDirectory
                                        ? "The path is a directory. Append a pattern such as /*.csv."
                                        : "Check the path. Escape a literal *, ?, [ or { with a backslash."));
            }
        }
        Map<Split, Position> startPositions = new StartPositions(
                        tracker.getPositions(), knownSplits, this::covers, startsAtEnd)
                .resolvePositions(match, literalPaths);
        if (startsAtEnd && !startPositions.isEmpty()) {
            context.warningListener()
                    .accept("Starting at OFFSET_END skips %s."
                            .formatted(Wording.formatCount(startPositions.size(), "file")));
        }
        return startPositions;
    }

    @Override
    public boolean covers(Split split) {
        Path origin = Path.of(SplitName.of(split).path());
        return globs.stream().anyMatch(glob -> glob.matches(origin) || glob.matches(Path.of(split.id())));
    }

    @Override
    public Map<Split, Position> discover(Map<Split, Position> committed) {
        Map<Split, Position> newSplits = tracker.discoverSplits(committed);
        newSplits.forEach((split, start) ->
                context.files().checkPath(FilePosition.decode(split, start).path()));
        return newSplits;
    }

    @Override
    public SplitReader open(Map<Split, Position> startPositions, long bufferBytes) {
        return new FileSplitReader(
                startPositions,
                tracker,
                new IncompleteLineTracker(lineIdleTimeout, context.warningListener()),
                new FileRecoveryErrors(context.job()),
                context.files());
    }

    @Override
    public Mark mark(Split split, Position next) {
        FilePosition.Prefix prefix = FilePosition.decode(split, next).prefix();
        return new Mark(
                split.id(),
                "line " + (prefix.isUnterminated() ? prefix.line() : prefix.line() - 1),
                "byte " + prefix.offset());
    }

    @Override
    public Unit unit() {
        return Unit.BYTES;
    }

    @Override
    public Map<Split, Long> lag(Map<Split, Position> positions) {
        var lags = new LinkedHashMap<Split, Long>();
        var directories = new DirectoryIndex();
        var decoded = new LinkedHashMap<Split, FilePosition>();
        positions.forEach((split, next) -> decoded.put(split, FilePosition.decode(split, next)));
        Set<Long> inodes =
                decoded.values().stream().map(position -> position.id().inode()).collect(toSet());
        decoded.forEach((split, position) ->
                lags.put(split, position.isRetired() ? 0 : estimateLag(position, inodes, directories)));
        return lags;
    }

    /// Estimates the unread bytes from metadata alone. It is at least 1 for a file that must be read again.
    ///
    /// @param knownInodes the inodes of all splits, none of which can be a new version of this file
    private static long estimateLag(FilePosition position, Set<Long> knownInodes, DirectoryIndex directories) {
        Optional<FileStat> atPath = FileStat.read(position.path());
        boolean isDeleted = atPath.isEmpty() && position.isFinished();
        return atPath.filter(file -> position.id().matches(file.id()))
                .or(() -> isDeleted ? Optional.empty() : directories.findById(position.path(), position.id()))
                .or(() -> atPath.filter(file ->
                        file.size() > 0 && !knownInodes.contains(file.id().inode())))
                .map(file -> position.isEndOf(file) ? 0 : Math.max(1, file.size() - position.storedBytes()))
                .orElse(position.isFinished() ? 0L : 1L);
    }

    private static IdentityMode parseIdentityMode(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "inode" -> IdentityMode.INODE;
            case "content" -> IdentityMode.CONTENT;
            default -> throw new IllegalArgumentException("expected inode or content");
        };
    }

    private static boolean isOffsetEnd(String text) {
        return switch (text.strip().toUpperCase(Locale.ROOT)) {
            case "OFFSET_BEGINNING" -> false;
            case "OFFSET_END" -> true;
            default -> throw new IllegalArgumentException("expected OFFSET_BEGINNING or OFFSET_END");
        };
    }
}
