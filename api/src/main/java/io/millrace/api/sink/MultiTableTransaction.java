package io.millrace.api.sink;

/// A transaction of a [MultiTableSink].
public interface MultiTableTransaction extends Transaction {
    /// Returns a writer for any table. It is called at most once, instead of [#openWriter].
    MultiTableSinkWriter openMultiTableWriter();
}
