/// The dialect of SQLite, which writes rows with multi-row `INSERT`s.
@NullMarked
package io.millrace.sink.jdbc.sqlite;

import org.jspecify.annotations.NullMarked;
