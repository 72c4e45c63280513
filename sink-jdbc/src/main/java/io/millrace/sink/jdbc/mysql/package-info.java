/// The dialect of MySQL, MariaDB and OceanBase in MySQL mode, which writes rows in batches of the MariaDB driver.
@NullMarked
package io.millrace.sink.jdbc.mysql;

import org.jspecify.annotations.NullMarked;
