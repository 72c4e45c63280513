/// Detects the format of an input and infers a table schema from sample rows.
@NullMarked
package io.millrace.core.inference;

import org.jspecify.annotations.NullMarked;
