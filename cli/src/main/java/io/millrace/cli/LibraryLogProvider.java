package io.millrace.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/// The SLF4J backend of the command. It prints the records of libraries as log entries of the current job.
public final class LibraryLogProvider implements SLF4JServiceProvider {
    /// It is static because SLF4J instantiates the provider. If it is `null`, the records are discarded.
    private static volatile @Nullable ConsoleOutput destination;

    private final IMarkerFactory markerFactory = new BasicMarkerFactory();
    private final MDCAdapter mdcAdapter = new NOPMDCAdapter();

    /// Selects this provider instead of any other on the class path. It must be called before SLF4J is used.
    static void installProvider(ConsoleOutput output, boolean isVerbose) {
        destination = isVerbose ? output : null;
        System.setProperty("slf4j.provider", LibraryLogProvider.class.getName());
        System.setProperty("slf4j.internal.verbosity", "WARN");
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        ConsoleOutput output = destination;
        return name -> output == null ? NOPLogger.NOP_LOGGER : new LibraryLogger(name, output);
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return markerFactory;
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return mdcAdapter;
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0";
    }

    @Override
    public void initialize() {}

    /// The levels below `INFO` are disabled, because libraries log rows and credentials at them.
    @SuppressWarnings("serial") // SLF4J deserializes a logger by its name.
    private static final class LibraryLogger extends LegacyAbstractLogger {
        private final transient ConsoleOutput output;

        LibraryLogger(String name, ConsoleOutput output) {
            this.name = name;
            this.output = output;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return false;
        }

        @Override
        public boolean isInfoEnabled() {
            return true;
        }

        @Override
        public boolean isWarnEnabled() {
            return true;
        }

        @Override
        public boolean isErrorEnabled() {
            return true;
        }

        @Override
        protected String getFullyQualifiedCallerName() {
            return LibraryLogger.class.getName();
        }

        @Override
        protected void handleNormalizedLoggingCall(
                Level level,
                @Nullable Marker marker,
                @Nullable String pattern,
                Object @Nullable [] arguments,
                @Nullable Throwable throwable) {
            var message = new StringWriter();
            message.append("%s %s - %s".formatted(level, name, MessageFormatter.basicArrayFormat(pattern, arguments)));
            if (throwable != null) {
                throwable.printStackTrace(new PrintWriter(message.append('\n')));
            }
            output.logMessage(
                    switch (level) {
                        case ERROR -> System.Logger.Level.ERROR;
                        case WARN -> System.Logger.Level.WARNING;
                        case INFO, DEBUG, TRACE -> System.Logger.Level.INFO;
                    },
                    "library",
                    message.toString().stripTrailing().replace("\t", "    "));
        }
    }
}
