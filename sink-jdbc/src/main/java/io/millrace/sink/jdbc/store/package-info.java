/// The ledger, stored in tables of the target database.
@NullMarked
package io.millrace.sink.jdbc.store;

import org.jspecify.annotations.NullMarked;
