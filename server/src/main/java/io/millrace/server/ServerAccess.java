package io.millrace.server;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.sql.Statement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// The permissions of the clients of `millrace serve`, over any protocol.
///
/// @param token permits every statement
/// @param readToken permits `SHOW` and the metrics
/// @param fileRoot the only directory whose files a statement may access; if empty, statements access no file
public record ServerAccess(ApiToken token, Optional<ApiToken> readToken, Optional<Path> fileRoot) {
    /// What the holder of a token may do.
    public enum Permission {
        NONE,
        READ,
        WRITE;

        public boolean permitsStatement(Statement statement) {
            return this == WRITE || (this == READ && statement.isReadOnly());
        }
    }

    public ServerAccess {
        if (readToken
                .filter(other -> token.matchesHeader(other.getAuthorizationHeader()))
                .isPresent()) {
            throw new InvalidJobException(
                    "MILLRACE_READ_TOKEN equals the API token, so it would permit changes. Choose another value.");
        }
        if (fileRoot.filter(directory -> directory.toString().isEmpty() || !Files.isDirectory(directory))
                .isPresent()) {
            throw new InvalidJobException(
                    "--file-root must be an existing directory, but is '%s'.".formatted(fileRoot.orElseThrow()));
        }
    }

    /// Returns access with `token` only: no read token and no file root.
    public static ServerAccess of(ApiToken token) {
        return new ServerAccess(token, Optional.empty(), Optional.empty());
    }

    /// Returns the permission of the token whose value satisfies `isPresented`, such as a challenge response.
    public Permission authenticate(Predicate<String> isPresented) {
        return selectPermission(candidate -> isPresented.test(candidate.getValue()));
    }

    /// Returns the message of `error` for a client, which cannot change the server's flags.
    public static String formatError(MillraceException error) {
        return Remediation.formatMessage(error.getReason(), error.getRemediations(), ServerAccess::formatRemediation);
    }

    /// Returns `remediation` as a sentence for a client.
    public static String formatRemediation(Remediation remediation) {
        return remediation.action() == Remediation.Action.SET_FILE_ROOT
                ? remediation.purpose() + ", start millrace serve with --file-root DIR."
                : remediation.formatSentence();
    }

    Permission findPermission(@Nullable String authorization) {
        return selectPermission(candidate -> candidate.matchesHeader(authorization));
    }

    private Permission selectPermission(Predicate<ApiToken> isPresented) {
        if (isPresented.test(token)) {
            return Permission.WRITE;
        }
        return readToken.filter(isPresented).isPresent() ? Permission.READ : Permission.NONE;
    }
}
