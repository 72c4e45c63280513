/// Code that the JDBC plugins share: connections, identifier quoting and error classification.
@NullMarked
package io.millrace.jdbc;

import org.jspecify.annotations.NullMarked;
