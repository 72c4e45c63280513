package io.millrace.sink.jdbc.connection;

import java.sql.SQLException;

/// An action that may throw [SQLException].
public interface SqlRunnable {
    void run() throws SQLException;
}
