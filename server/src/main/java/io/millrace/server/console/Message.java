package io.millrace.server.console;

import io.millrace.api.Remediation;
import io.millrace.server.ServerAccess;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A reason and its remediations, which the console renders separately.
record Message(String reason, List<RemediationView> remediations) {
    /// A remediation in each form that the console can show.
    ///
    /// @param statements the statements that perform it, if any
    /// @param sentence its text, if the console has no button for it
    record RemediationView(
            Remediation.Action action,
            String purpose,
            @Nullable String statements,
            String sentence) {}

    static Message of(String reason, List<Remediation> remediations) {
        return new Message(
                reason,
                remediations.stream()
                        .map(remediation -> new RemediationView(
                                remediation.action(),
                                remediation.purpose(),
                                remediation.formatStatements().orElse(null),
                                ServerAccess.formatRemediation(remediation)))
                        .toList());
    }
}
