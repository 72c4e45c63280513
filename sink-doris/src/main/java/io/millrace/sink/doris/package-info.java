/// Writes to Doris and StarRocks with Stream Load.
@NullMarked
package io.millrace.sink.doris;

import org.jspecify.annotations.NullMarked;
