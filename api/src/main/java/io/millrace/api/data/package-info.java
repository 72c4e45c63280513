/// Typed rows, stored by column in reused buffers.
@NullMarked
package io.millrace.api.data;

import org.jspecify.annotations.NullMarked;
