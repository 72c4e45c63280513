package io.millrace.core.runtime;

/// What a `CREATE` does if an object with the same name and another definition exists.
public enum CreateMode {
    FAIL,
    /// `IF NOT EXISTS`.
    IF_NOT_EXISTS,
    /// `OR REPLACE`.
    REPLACE
}
