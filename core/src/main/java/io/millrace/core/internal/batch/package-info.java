/// Runs a bounded job between its preSql and postSql statements, and resumes an interrupted run.
@NullMarked
package io.millrace.core.internal.batch;

import org.jspecify.annotations.NullMarked;
