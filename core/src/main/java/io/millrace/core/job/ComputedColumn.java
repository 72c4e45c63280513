package io.millrace.core.job;

import io.millrace.core.expression.Expression;

/// An assignment `name = value` in the `COLUMNS` clause.
public record ComputedColumn(String name, Expression value) {}
