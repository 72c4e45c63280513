/// The SPI of formats, which decode a message's bytes into fields.
@NullMarked
package io.millrace.api.format;

import org.jspecify.annotations.NullMarked;
