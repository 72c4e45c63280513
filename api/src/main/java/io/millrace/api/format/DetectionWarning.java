package io.millrace.api.format;

import io.millrace.api.Remediation;
import java.util.List;

/// An assumption that format detection or schema inference has made about the data.
///
/// @param reason what was assumed, without the remediations
/// @param remediations the options that override the assumption
public record DetectionWarning(String reason, List<Remediation> remediations) {
    public DetectionWarning {
        remediations = List.copyOf(remediations);
    }

    /// Creates a warning with any number of `remediations`.
    public static DetectionWarning of(String reason, Remediation... remediations) {
        return new DetectionWarning(reason, List.of(remediations));
    }

    /// Returns the reason followed by a sentence for each remediation.
    public String formatMessage() {
        return Remediation.formatMessage(reason, remediations);
    }
}
