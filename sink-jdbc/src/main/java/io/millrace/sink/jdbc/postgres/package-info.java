/// The dialect of PostgreSQL, which writes rows with `COPY`.
@NullMarked
package io.millrace.sink.jdbc.postgres;

import org.jspecify.annotations.NullMarked;
