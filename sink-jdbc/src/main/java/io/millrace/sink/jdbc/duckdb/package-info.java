/// The dialect of DuckDB, which writes rows with its appender. The driver is optional, so no other package may use it.
@NullMarked
package io.millrace.sink.jdbc.duckdb;

import org.jspecify.annotations.NullMarked;
