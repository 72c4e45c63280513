/// Disposable servers for tests, benchmarks and the demo. Each listens on free loopback ports, keeps its data in a
/// temporary directory, and stops when the JVM exits.
@NullMarked
package io.millrace.sandbox;

import org.jspecify.annotations.NullMarked;
