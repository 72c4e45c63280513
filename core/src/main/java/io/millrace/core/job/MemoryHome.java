package io.millrace.core.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

final class MemoryHome implements Home {
    private final Map<String, String> values = new ConcurrentHashMap<>();

    private @Nullable Path spoolDirectory;

    @Override
    public synchronized Path createSpoolDirectory() throws IOException {
        if (spoolDirectory == null) {
            spoolDirectory = TemporarySpool.createDirectory();
        }
        return spoolDirectory;
    }

    @Override
    public Optional<String> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    @Override
    public void put(String key, String value) {
        values.put(key, value);
    }

    @Override
    public void remove(String key) {
        values.remove(key);
    }

    @Override
    public List<String> listNames(String directory) {
        return values.keySet().stream()
                .filter(key -> key.startsWith(directory + "/"))
                .map(key -> key.substring(directory.length() + 1))
                .sorted()
                .toList();
    }
}
