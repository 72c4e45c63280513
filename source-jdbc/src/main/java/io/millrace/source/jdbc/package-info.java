/// Reads tables and queries of SQL databases.
@NullMarked
package io.millrace.source.jdbc;

import org.jspecify.annotations.NullMarked;
