/// The SPI of sources, which read messages from splits.
@NullMarked
package io.millrace.api.source;

import org.jspecify.annotations.NullMarked;
