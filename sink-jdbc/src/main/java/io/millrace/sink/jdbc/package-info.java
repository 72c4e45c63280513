/// The sink for SQL databases. What differs between them is in a [io.millrace.sink.jdbc.dialect.JdbcDialect] for each.
@NullMarked
package io.millrace.sink.jdbc;

import org.jspecify.annotations.NullMarked;
