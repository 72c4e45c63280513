/// The HTTP API and its client, the console, and metrics for Prometheus.
@NullMarked
package io.millrace.server;

import org.jspecify.annotations.NullMarked;
