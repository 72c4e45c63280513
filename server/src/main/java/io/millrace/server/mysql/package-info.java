/// The server side of MySQL's text protocol.
@NullMarked
package io.millrace.server.mysql;

import org.jspecify.annotations.NullMarked;
