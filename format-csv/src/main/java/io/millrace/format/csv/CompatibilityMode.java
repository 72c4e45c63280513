package io.millrace.format.csv;

import java.util.stream.Stream;

/// The database whose rules for quotes, escapes and NULL apply.
enum CompatibilityMode {
    /// As in MySQL: `\t` is a tab, and an unescaped quote does not close a field unless a delimiter follows it.
    OCEANBASE,
    /// An escaped byte is literal, `\N` is NULL even in quotes, and an unescaped quote makes the field unquoted.
    DORIS,
    /// As in Doris, but an escape also applies to a delimiter outside quotes, and spaces around quotes are trimmed.
    STARROCKS;

    static CompatibilityMode parse(String text) {
        return Stream.of(values())
                .filter(mode -> mode.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected OCEANBASE, DORIS or STARROCKS"));
    }
}
