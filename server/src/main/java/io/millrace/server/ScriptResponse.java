package io.millrace.server;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The response body of `POST /api/sql`. The component names are the JSON keys.
///
/// @param answers the results of the statements that succeeded
/// @param error the message of the statement that failed, or `null`
/// @param errorCode the category of `error`; omitted on success
/// @param remediations the actions that resolve `error`; omitted on success
record ScriptResponse(
        List<StatementResponse> answers,
        @Nullable String error,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ErrorCode errorCode,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Remediation> remediations) {
    static ScriptResponse ofSuccess(List<StatementResponse> results) {
        return new ScriptResponse(results, null, null, null);
    }

    static ScriptResponse ofFailure(List<StatementResponse> results, MillraceException error) {
        return new ScriptResponse(
                results, ServerAccess.formatError(error), error.getErrorCode(), error.getRemediations());
    }
}
