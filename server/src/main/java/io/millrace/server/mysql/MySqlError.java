package io.millrace.server.mysql;

import io.millrace.api.ErrorCode;

/// MySQL's error numbers and SQLSTATEs. Only errors that end the connection have class `08`, for which pools discard
/// it.
enum MySqlError {
    TOO_MANY_CONNECTIONS(1040, "08004"),
    OUT_OF_RESOURCES(1041, "HY000"),
    LOGIN_DENIED(1045, "28000"),
    UNKNOWN_DATABASE(1049, "42000"),
    SYNTAX(1064, "42000"),
    UNKNOWN_CONNECTION(1094, "HY000"),
    GENERIC(1105, "HY000"),
    UNKNOWN_CHARACTER_SET(1115, "42000"),
    UNKNOWN_TABLE(1146, "42S02"),
    PACKET_TOO_LARGE(1153, "08S01"),
    PACKETS_OUT_OF_ORDER(1156, "08S01"),
    INVALID_STATE(1198, "HY000"),
    INVALID_ARGUMENT(1210, "HY000"),
    PERMISSION_DENIED(1227, "42000"),
    INVALID_VARIABLE_VALUE(1231, "42000"),
    UNSUPPORTED_COMMAND(1235, "42000"),
    UNSUPPORTED_CLIENT(1251, "08004"),
    UNSUPPORTED_PREPARE(1295, "HY000"),
    TRANSIENT(1297, "HY000"),
    ALREADY_EXISTS(1304, "42000"),
    DOES_NOT_EXIST(1305, "42000"),
    INTERRUPTED(1317, "70100"),
    INVALID_VALUE(1366, "22000"),
    TABLE_CHANGED(1412, "HY000"),
    MISSING_PARENT(1452, "23000"),
    INTERNAL(1815, "HY000"),
    MALFORMED_PACKET(1835, "08S01"),
    TLS_REQUIRED(3159, "HY000");

    final int number;
    final String sqlState;

    MySqlError(int number, String sqlState) {
        this.number = number;
        this.sqlState = sqlState;
    }

    static MySqlError of(ErrorCode code) {
        return switch (code) {
            case SYNTAX_ERROR -> SYNTAX;
            case INVALID_JOB -> INVALID_ARGUMENT;
            case JOB_NOT_FOUND -> DOES_NOT_EXIST;
            case TABLE_NOT_FOUND -> UNKNOWN_TABLE;
            case JOB_ALREADY_EXISTS -> ALREADY_EXISTS;
            case INVALID_JOB_STATE -> INVALID_STATE;
            case INVALID_ROW, ERROR_LIMIT_EXCEEDED -> INVALID_VALUE;
            case MISSING_DEPENDENCY -> MISSING_PARENT;
            case SCHEMA_MISMATCH, TABLE_REPLACED -> TABLE_CHANGED;
            case ACCESS_DENIED -> PERMISSION_DENIED;
            case TRANSIENT_FAILURE -> TRANSIENT;
            case OUT_OF_MEMORY -> OUT_OF_RESOURCES;
            case PLUGIN_ERROR, INTERNAL_ERROR -> INTERNAL;
            default -> GENERIC;
        };
    }
}
