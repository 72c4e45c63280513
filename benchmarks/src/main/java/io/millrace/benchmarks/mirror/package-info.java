/// The benchmark that mirrors a database from the events of real Debezium.
@NullMarked
package io.millrace.benchmarks.mirror;

import org.jspecify.annotations.NullMarked;
