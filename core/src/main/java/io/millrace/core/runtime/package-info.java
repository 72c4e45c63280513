/// The interfaces and events through which an application runs and controls jobs.
@NullMarked
package io.millrace.core.runtime;

import org.jspecify.annotations.NullMarked;
