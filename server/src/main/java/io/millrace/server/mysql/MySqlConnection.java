package io.millrace.server.mysql;

import io.millrace.server.ServerAccess.Permission;
import io.millrace.server.mysql.ClientSocket.Timeout;
import io.millrace.sql.Script;
import io.millrace.sql.StatementResult;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Logs in one client, and executes its commands until it disconnects.
final class MySqlConnection {
    private static final int COM_QUIT = 0x01;
    private static final int COM_INIT_DB = 0x02;
    private static final int COM_QUERY = 0x03;
    private static final int COM_FIELD_LIST = 0x04;
    private static final int COM_STATISTICS = 0x09;
    private static final int COM_PING = 0x0E;
    private static final int COM_STMT_PREPARE = 0x16;
    private static final int COM_STMT_SEND_LONG_DATA = 0x18;
    private static final int COM_STMT_CLOSE = 0x19;
    private static final int COM_SET_OPTION = 0x1B;
    private static final int COM_RESET_CONNECTION = 0x1F;

    private final int connectionId;
    private final ClientSocket socket;
    private final ServerContext context;
    private final MySqlOptions.Limits limits;
    private volatile @Nullable MySqlSession activeSession;
    private boolean allowsMultiStatements;

    MySqlConnection(int connectionId, ClientSocket socket, ServerContext context) {
        this.connectionId = connectionId;
        this.socket = socket;
        this.context = context;
        limits = context.options().limits();
    }

    void serve() {
        try {
            var channel = new PacketChannel(socket.getInput(), socket.openOutput());
            try {
                serveSession(channel);
            } catch (RuntimeException e) {
                new ResponseWriter(channel).writeError(MySqlException.of(e), true);
                channel.flush();
                socket.drainInput();
            }
        } catch (IOException _) {
            // The client has disconnected, or a timeout has closed the socket.
        } finally {
            socket.abort();
        }
    }

    /// Sends an error instead of the greeting. It fits into the socket's buffer, so this does not block.
    void refuse() {
        try {
            var channel = new PacketChannel(socket.getInput(), socket.openOutput());
            String message =
                    "Too many connections: the limit is %d. Close unused ones.".formatted(limits.maxConnections());
            new ResponseWriter(channel).writeError(new MySqlException(MySqlError.TOO_MANY_CONNECTIONS, message), false);
            channel.flush();
        } catch (IOException _) {
            // The client has disconnected.
        } finally {
            socket.abort();
        }
    }

    /// Returns the permission of the client, which is `NONE` until it has logged in.
    Permission getPermission() {
        return Optional.ofNullable(activeSession)
                .map(MySqlSession::getPermission)
                .orElse(Permission.NONE);
    }

    /// Cancels the running pass-through statement, from any thread.
    void cancelStatement() {
        Optional.ofNullable(activeSession).ifPresent(MySqlSession::cancelStatement);
    }

    /// Disconnects the client, from any thread.
    void abort() {
        socket.abort();
        cancelStatement();
    }

    private void serveSession(PacketChannel channel) throws IOException {
        Authenticator.Login login;
        try (Timeout _ = socket.startTimeout(limits.loginTimeout())) {
            login = new Authenticator(socket, channel, context).authenticate(connectionId);
        }
        allowsMultiStatements =
                Capability.MULTI_STATEMENTS.isSetIn(login.request().flags());
        try (var session = new MySqlSession(login, context)) {
            activeSession = session;
            if (!login.request().database().isEmpty()) {
                session.selectDatabase(login.request().database());
            }
            var responses = new ResponseWriter(channel);
            responses.writeResult(ResponseWriter.EMPTY_RESULT, session.getStatus());
            channel.flush();
            channel.replaceStreams(new BufferedInputStream(socket.getInput()), socket.openOutput());
            for (byte[] command = readCommand(channel); command != null; command = readCommand(channel)) {
                try {
                    executeCommand(new PayloadReader(command), session, responses);
                } catch (RuntimeException e) {
                    responses.writeError(session.recordFailure(e), true);
                }
                channel.flush();
            }
        }
    }

    /// Returns the next command, or `null` if the client quits.
    private byte @Nullable [] readCommand(PacketChannel channel) throws IOException {
        try (Timeout _ = socket.startTimeout(limits.idleTimeout())) {
            if (!channel.awaitCommand()) {
                return null;
            }
        }
        try (Timeout _ = socket.startTimeout(limits.ioTimeout())) {
            byte[] command = channel.readPayload(limits.maxPacketBytes());
            return command.length > 0 && command[0] == COM_QUIT ? null : command;
        }
    }

    private void executeCommand(PayloadReader command, MySqlSession session, ResponseWriter responses)
            throws IOException {
        int commandCode = (int) command.readInteger(1);
        switch (commandCode) {
            case COM_QUERY -> executeQuery(Script.decodeUtf8(command.readRemainingBytes()), session, responses);
            case COM_INIT_DB -> {
                session.selectDatabase(command.readTerminatedString());
                responses.writeResult(ResponseWriter.EMPTY_RESULT, session.getStatus());
            }
            case COM_RESET_CONNECTION -> {
                session.resetState();
                responses.writeResult(ResponseWriter.EMPTY_RESULT, session.getStatus());
            }
            case COM_PING -> responses.writeResult(ResponseWriter.EMPTY_RESULT, session.getStatus());
            case COM_SET_OPTION -> {
                allowsMultiStatements = command.readInteger(2) == 0;
                responses.writeEof(session.getStatus(), 0);
            }
            case COM_FIELD_LIST -> responses.writeEof(session.getStatus(), 0);
            case COM_STATISTICS ->
                responses
                        .channel()
                        .writePayload(new PayloadWriter()
                                .writeString("Threads: " + context.connections().size()));
            case COM_STMT_CLOSE, COM_STMT_SEND_LONG_DATA -> {
                // These commands have no response.
            }
            case COM_STMT_PREPARE ->
                throw new MySqlException(
                        MySqlError.UNSUPPORTED_PREPARE,
                        "Server-side prepared statements are not supported. Bind the parameters in the client: use query() in mysql2, and useServerPrepStmts=false in JDBC.");
            default ->
                throw new MySqlException(
                        MySqlError.UNSUPPORTED_COMMAND, "Command 0x%02X is not supported.".formatted(commandCode));
        }
    }

    private void executeQuery(String sql, MySqlSession session, ResponseWriter responses) throws IOException {
        List<Supplier<StatementResult>> statements = session.prepareStatements(sql);
        if (statements.size() > 1 && !allowsMultiStatements) {
            throw new MySqlException(
                    MySqlError.SYNTAX,
                    "The query has %d statements, so none was executed. Send one at a time, or set allowMultiQueries in JDBC or multipleStatements in mysql2."
                            .formatted(statements.size()));
        }
        if (statements.isEmpty()) {
            responses.writeResult(ResponseWriter.EMPTY_RESULT, session.getStatus());
        }
        for (int index = 0; index < statements.size(); index++) {
            StatementResult result = statements.get(index).get();
            int moreResults = index < statements.size() - 1 ? ResponseWriter.STATUS_MORE_RESULTS : 0;
            responses.writeResult(result, session.getStatus() | moreResults);
        }
    }
}
