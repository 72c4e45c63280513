/// Executes the statements that create and change jobs.
@NullMarked
package io.millrace.core.internal.command;

import org.jspecify.annotations.NullMarked;
