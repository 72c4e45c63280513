package io.millrace.sink.jdbc.store;

/// The keywords and column types with which a database creates the ledger's tables.
///
/// @param createTable the keywords that precede the table name
/// @param integerType the type of a 64-bit integer
/// @param keyType the type of a short string that can be indexed and is compared exactly
/// @param textType the type of a string of any length
/// @param emptyIsNull whether an empty string or byte array may be stored as NULL, as in Oracle
/// @param tableOptions the clauses that follow the column list
public record LedgerDdlSyntax(
        String createTable,
        String integerType,
        String keyType,
        String textType,
        String booleanType,
        String binaryType,
        boolean emptyIsNull,
        String tableOptions) {
    /// Returns the syntax of a database that can index `TEXT`.
    public static LedgerDdlSyntax withBinaryType(String binaryType) {
        return new LedgerDdlSyntax(
                "CREATE TABLE IF NOT EXISTS", "BIGINT", "TEXT", "TEXT", "BOOLEAN", binaryType, false, "");
    }
}
