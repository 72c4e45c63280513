/// Translates the job files of DataX and DataWorks to batch jobs.
@NullMarked
package io.millrace.datax;

import org.jspecify.annotations.NullMarked;
