/// The jobs' metrics, for any Micrometer registry.
@NullMarked
package io.millrace.metrics;

import org.jspecify.annotations.NullMarked;
