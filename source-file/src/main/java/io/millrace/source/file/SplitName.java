package io.millrace.source.file;

import io.millrace.api.source.Split;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The parts of a split's id. A split represents one file across all its renames, and is named after the path at which
/// the file was found. Later files at that path are `path#2`, `path#3` and so on.
record SplitName(String path, int generation) {
    static final Comparator<Split> ORDER = Comparator.comparing(
            SplitName::of, Comparator.comparing(SplitName::path).thenComparingInt(SplitName::generation));

    private static final Pattern NUMBERED = Pattern.compile("(.+)#([2-9]|[1-9]\\d{1,8})", Pattern.DOTALL);

    static SplitName of(Split split) {
        Matcher numbered = NUMBERED.matcher(split.id());
        return split.id().indexOf('#') > 0 && numbered.matches()
                ? new SplitName(numbered.group(1), Integer.parseInt(numbered.group(2)))
                : new SplitName(split.id(), 1);
    }

    /// Returns the first split for `path` that `isUsed` does not match.
    static Split findUnused(Path path, Predicate<Split> isUsed) {
        var split = new Split(path.toString());
        for (int generation = 2; isUsed.test(split); generation++) {
            split = new Split(path + "#" + generation);
        }
        return split;
    }
}
