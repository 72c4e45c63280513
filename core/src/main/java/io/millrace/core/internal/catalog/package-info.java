/// Finds datasources, and the jobs in their ledgers.
@NullMarked
package io.millrace.core.internal.catalog;

import org.jspecify.annotations.NullMarked;
