/// Binds a job to its tables, and creates and alters them.
@NullMarked
package io.millrace.core.internal.tables;

import org.jspecify.annotations.NullMarked;
