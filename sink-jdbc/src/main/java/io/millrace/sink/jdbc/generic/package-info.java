/// The dialect of any other database that has a JDBC driver.
@NullMarked
package io.millrace.sink.jdbc.generic;

import org.jspecify.annotations.NullMarked;
