/// Converts text to typed values. The canonical representation of each type is parsed directly from the bytes, and
/// other representations take a slower path.
@NullMarked
package io.millrace.core.internal.convert;

import org.jspecify.annotations.NullMarked;
