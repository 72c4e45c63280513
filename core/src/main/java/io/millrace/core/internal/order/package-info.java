/// Merges the splits of change events into the source's order, and groups them into whole source transactions.
@NullMarked
package io.millrace.core.internal.order;

import org.jspecify.annotations.NullMarked;
