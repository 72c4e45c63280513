/// The entry point, [io.millrace.core.Millrace].
@NullMarked
package io.millrace.core;

import org.jspecify.annotations.NullMarked;
