/// Sessions on pooled connections: transactions, connection quotas, dead-connection detection and error translation.
@NullMarked
package io.millrace.sink.jdbc.connection;

import org.jspecify.annotations.NullMarked;
