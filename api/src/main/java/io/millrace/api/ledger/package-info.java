/// The persistent state: jobs, their progress and their rejected rows.
@NullMarked
package io.millrace.api.ledger;

import org.jspecify.annotations.NullMarked;
