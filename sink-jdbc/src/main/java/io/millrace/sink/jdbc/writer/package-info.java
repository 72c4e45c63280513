/// The row writer interfaces, the writers that work for every database, and the SQL and binding code that databases
/// share.
@NullMarked
package io.millrace.sink.jdbc.writer;

import org.jspecify.annotations.NullMarked;
