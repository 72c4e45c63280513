/// The `file` source. Each file that matches a glob is a split, which the job's format divides into records.
@NullMarked
package io.millrace.source.file;

import org.jspecify.annotations.NullMarked;
