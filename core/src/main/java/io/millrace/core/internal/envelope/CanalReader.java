package io.millrace.core.internal.envelope;

import io.millrace.api.data.Type;
import io.millrace.api.format.Format;
import io.millrace.api.format.RowSchema;
import io.millrace.api.source.Message;
import io.millrace.core.job.EnvelopeType;
import io.millrace.json.JsonValue;
import io.millrace.schema.value.ColumnTypes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads Canal's flat messages.
final class CanalReader extends MySqlEventReader {
    private static final Pattern MYSQL_TYPE = Pattern.compile("(\\w*)(?:\\((\\d{1,5})(?:, ?(\\d{1,2}))?\\))?");
    private static final int MICROSECOND_DIGITS = 6;

    CanalReader(Format format, Map<String, String> pathsByArgument) {
        super(format, EnvelopeType.CANAL, pathsByArgument);
    }

    @Override
    @Nullable
    RowChange findChange(String type) {
        return switch (type) {
            case "INSERT" -> RowChange.INSERT;
            case "UPDATE" -> RowChange.UPDATE;
            case "DELETE" -> RowChange.DELETE;
            case "CREATE",
                    "ALTER",
                    "ERASE",
                    "QUERY",
                    "TRUNCATE",
                    "RENAME",
                    "CINDEX",
                    "DINDEX",
                    "GTID",
                    "XACOMMIT",
                    "XAROLLBACK",
                    "MHEARTBEAT",
                    "TIDB_WATERMARK" -> RowChange.NONE;
            default -> null;
        };
    }

    @Override
    TableDescription describeTable(Message message, JsonValue event) {
        List<String> key = event.listItems("pkNames").stream()
                .flatMap(name -> name instanceof JsonValue.Scalar scalar ? Stream.of(scalar.text()) : Stream.empty())
                .toList();
        if (!(event.findMember("mysqlType").orElse(null) instanceof JsonValue.JsonObject types)) {
            return inferTable(message, key);
        }
        List<RowSchema.Field> fields = types.names().stream()
                .distinct()
                .map(name ->
                        new RowSchema.Field(name, parseType(types.findText(name).orElse("")), !key.contains(name)))
                .toList();
        return new TableDescription(new RowSchema(event.findText("table").orElse(""), fields), key, true, List.of());
    }

    /// Some producers omit the parameters of a type, so a type without them holds any length and precision.
    private static Type parseType(String declaration) {
        String text = declaration.toLowerCase(Locale.ROOT);
        Matcher matcher = MYSQL_TYPE.matcher(text);
        var _ = matcher.lookingAt();
        int length = matcher.group(2) == null ? -1 : Integer.parseInt(matcher.group(2));
        int digitCount = length < 0 ? MICROSECOND_DIGITS : Math.min(length, MICROSECOND_DIGITS);
        boolean isUnsigned = text.contains("unsigned");
        return switch (matcher.group(1)) {
            case "tinyint", "year" -> Type.Int.ofBits(Short.SIZE);
            case "smallint", "mediumint" -> ColumnTypes.INT32;
            case "int", "integer" -> isUnsigned ? ColumnTypes.UINT32 : ColumnTypes.INT32;
            case "bigint" -> isUnsigned ? ColumnTypes.UINT64 : ColumnTypes.INT64;
            case "bit" -> length > 0 && length < Long.SIZE ? ColumnTypes.INT64 : ColumnTypes.UINT64;
            case "decimal", "numeric" ->
                length <= 0
                        ? Type.Decimal.UNLIMITED
                        : new Type.Decimal(length, matcher.group(3) == null ? 0 : Integer.parseInt(matcher.group(3)));
            case "float" -> ColumnTypes.FLOAT;
            case "double", "real" -> ColumnTypes.DOUBLE;
            case "char", "varchar" -> length > 0 ? new Type.Text(length) : ColumnTypes.TEXT;
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> ColumnTypes.BINARY;
            case "date" -> ColumnTypes.DATE;
            case "time" -> TableDescription.createMySqlTimeType(digitCount);
            case "datetime", "timestamp" -> new Type.Timestamp(digitCount, false);
            case "json" -> ColumnTypes.JSON;
            default -> ColumnTypes.TEXT;
        };
    }
}
