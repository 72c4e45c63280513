/// The SPI of targets. A sink commits rows, rejects and progress in one transaction; an outlet loads labelled batches.
@NullMarked
package io.millrace.api.sink;

import org.jspecify.annotations.NullMarked;
