/// [io.millrace.sink.jdbc.dialect.JdbcDialect] and its parts for catalogs and DDL. Not an API for applications.
@NullMarked
package io.millrace.sink.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
