package io.millrace.cli;

import picocli.CommandLine.Option;

/// The flag of `run` and `serve` that selects the format of the log.
final class LogOptionsMixin {
    @Option(
            names = LogFormat.OPTION_NAME,
            paramLabel = "FORMAT",
            description = "The format of standard error: text, or json for one object per line. Default: text.")
    @SuppressWarnings("UnusedVariable") // Main reads this flag before the arguments are parsed.
    private LogFormat format = LogFormat.TEXT;
}
