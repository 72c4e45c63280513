/// The immutable definition of a job, its options, and the home directory.
@NullMarked
package io.millrace.core.job;

import org.jspecify.annotations.NullMarked;
