package io.millrace.server.mysql;

import io.millrace.core.Millrace;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.server.ServerAccess;
import java.util.Map;

/// The state that the connections of a [MySqlServer] share.
///
/// @param connections the open connections by id; thread-safe
record ServerContext(
        Millrace millrace,
        ServerAccess access,
        ClientPolicy policy,
        MySqlOptions options,
        Map<Integer, MySqlConnection> connections) {}
