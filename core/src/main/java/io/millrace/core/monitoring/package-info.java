/// Reports on the state, lag and health of jobs.
@NullMarked
package io.millrace.core.monitoring;

import org.jspecify.annotations.NullMarked;
