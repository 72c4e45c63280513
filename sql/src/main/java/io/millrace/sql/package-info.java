/// Parses and executes Routine Load statements.
@NullMarked
package io.millrace.sql;

import org.jspecify.annotations.NullMarked;
