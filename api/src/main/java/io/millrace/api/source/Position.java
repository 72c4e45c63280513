package io.millrace.api.source;

/// The position at which reading a split resumes. The token is opaque to everything but the source that created it.
public record Position(String token) {
    public Position {
        if (token.isEmpty()) {
            throw new IllegalArgumentException("token is empty");
        }
    }
}
