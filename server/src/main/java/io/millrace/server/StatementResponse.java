package io.millrace.server;

import io.millrace.sql.StatementResult;

/// The result of one statement.
///
/// @param vertical whether the statement ended with `\G`, which requests one line per column
public record StatementResponse(StatementResult result, boolean vertical) {}
