package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.lang.System.Logger.Level;

/// Logs each line that is written to it. It replaces `System.err`, to which plugins and the JVM's handler of uncaught
/// exceptions print.
final class LoggingOutputStream extends OutputStream {
    private static final int MAX_LINE_BYTES = 64 << 10;

    private final ConsoleOutput output;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    LoggingOutputStream(ConsoleOutput output) {
        this.output = output;
    }

    @Override
    public synchronized void write(int value) {
        if (value != '\n') {
            line.write(value);
        }
        if (value == '\n' || line.size() == MAX_LINE_BYTES) {
            output.logMessage(Level.WARNING, "stderr", line.toString(UTF_8));
            line.reset();
        }
    }
}
