/// The Jazzer targets of `testing/fuzz/run`. A target only parses and evaluates: it opens no file or URL from its
/// input.
@NullMarked
package io.millrace.fuzz;

import org.jspecify.annotations.NullMarked;
