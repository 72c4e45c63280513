/// Reads the change events of Debezium, Canal and Maxwell, in any format.
@NullMarked
package io.millrace.core.internal.envelope;

import org.jspecify.annotations.NullMarked;
