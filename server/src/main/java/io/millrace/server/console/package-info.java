/// The endpoints behind the console. The component names of the records are JSON keys, which only the console reads.
@NullMarked
package io.millrace.server.console;

import org.jspecify.annotations.NullMarked;
