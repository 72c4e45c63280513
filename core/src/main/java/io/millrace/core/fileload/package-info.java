/// Loads local files into a table exactly once, with one job for each file. The entry point is
/// [io.millrace.core.fileload.FileLoader].
@NullMarked
package io.millrace.core.fileload;

import org.jspecify.annotations.NullMarked;
