/// Runs a job as a sink connector of Kafka Connect.
@NullMarked
package io.millrace.connect;

import org.jspecify.annotations.NullMarked;
