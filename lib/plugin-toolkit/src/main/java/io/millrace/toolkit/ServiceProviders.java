package io.millrace.toolkit;

import io.millrace.api.Wording;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/// Loads the providers of a service, so that a broken provider does not prevent loading the others.
public final class ServiceProviders {
    /// `ServiceLoader` does not guarantee to advance after a failure.
    private static final int MAX_FAILURE_COUNT = 100;

    private ServiceProviders() {}

    /// Returns an instance of each provider that loads, in class path order.
    ///
    /// @param warningListener receives a message for each provider that fails to load
    public static <T> List<T> load(Class<T> service, Consumer<String> warningListener) {
        var providers = new ArrayList<T>();
        Iterator<T> iterator = ServiceLoader.load(service).iterator();
        for (int failureCount = 0; failureCount < MAX_FAILURE_COUNT; failureCount++) {
            try {
                iterator.forEachRemaining(providers::add);
                break;
            } catch (ServiceConfigurationError | LinkageError e) {
                warningListener.accept(Wording.joinSentences(
                        "A %s cannot be loaded, and is skipped"
                                .formatted(service.getSimpleName().toLowerCase(Locale.ROOT)),
                        e instanceof LinkageError ? e.toString() : e.getMessage(),
                        e.getCause() == null ? null : e.getCause().toString()));
            }
        }
        return providers;
    }
}
