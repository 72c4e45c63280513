package io.millrace.format.json;

import io.millrace.format.json.WrapperReader.Wrapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Finds the compiled wrapper whose schema is at a scanner's position, without scanning that schema. No schema is a
/// prefix of another, so a binary search finds it in whatever order the tables' messages arrive. Not thread-safe.
final class WrapperCache {
    /// Holds the schemas of about 2,000 tables of Debezium that have 30 columns.
    private static final int MAX_SIZE_BYTES = 16 << 20;

    private static final int ENTRY_OVERHEAD_BYTES = 2000;

    /// In the order of their schemas' bytes.
    private final List<Wrapper> wrappers = new ArrayList<>();

    private long sizeBytes;
    private int lastIndex;

    /// Consumes the schema at the position of `scanner` and returns its wrapper if it is cached, or else returns
    /// `null`.
    @Nullable
    Wrapper readSchema(JsonScanner scanner) {
        int start = scanner.getPosition();
        int index = findIndex(scanner.getBytes(), start, scanner.getEnd());
        if (index < 0) {
            return null;
        }
        lastIndex = index;
        Wrapper wrapper = wrappers.get(index);
        scanner.setPosition(start + wrapper.getSchemaLength());
        return wrapper;
    }

    /// Adds a wrapper that is not cached.
    void addWrapper(Wrapper wrapper) {
        if (sizeBytes > MAX_SIZE_BYTES) {
            wrappers.clear();
            sizeBytes = 0;
            lastIndex = 0;
        }
        sizeBytes += wrapper.header().length + ENTRY_OVERHEAD_BYTES;
        wrappers.add(~findIndex(wrapper.header(), Wrapper.SCHEMA_START, wrapper.header().length), wrapper);
    }

    /// Returns the index of the schema that `bytes[start, end)` starts with, or the complement of its insertion index.
    private int findIndex(byte[] bytes, int start, int end) {
        int low = 0;
        int high = wrappers.size() - 1;
        for (int index = lastIndex; low <= high; index = (low + high) >>> 1) {
            Wrapper wrapper = wrappers.get(index);
            int length = wrapper.getSchemaLength();
            int order = Arrays.compare(
                    wrapper.header(),
                    Wrapper.SCHEMA_START,
                    Wrapper.SCHEMA_START + length,
                    bytes,
                    start,
                    Math.min(end, start + length));
            if (order == 0) {
                return index;
            } else if (order < 0) {
                low = index + 1;
            } else {
                high = index - 1;
            }
        }
        return ~low;
    }
}
