package io.millrace.core.internal.load;

import io.millrace.api.ledger.LoadCounters;

/// The outcomes of a message's rows for one table.
record TableCounts(String table, LoadCounters counters) {}
