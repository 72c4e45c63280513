/// Writes a sequence of changes to several tables with set-based statements, and with the result of applying the
/// changes one at a time.
@NullMarked
package io.millrace.sink.jdbc.multitable;

import org.jspecify.annotations.NullMarked;
