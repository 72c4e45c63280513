package io.millrace.sink.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.millrace.api.Remediation;
import io.millrace.api.ledger.LoadCounters;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;

/// Converts values to and from the ledger's text columns. They are URL-encoded, so any character set can store them.
final class ColumnCodecs {
    private ColumnCodecs() {}

    /// Reads NULL as an empty string, because some databases store an empty string as NULL.
    static String readText(ResultSet row, String column) throws SQLException {
        return requireNonNullElse(row.getString(column), "");
    }

    static String encodeList(List<String> values) {
        return values.stream().map(value -> URLEncoder.encode(value, UTF_8)).collect(joining("&"));
    }

    static List<String> decodeList(String text) {
        return Stream.of(text.split("&", -1))
                .map(value -> URLDecoder.decode(value, UTF_8))
                .toList();
    }

    static String encodeCounts(Map<String, Long> counts) {
        return encodeMap(counts, String::valueOf);
    }

    static Map<String, Long> decodeCounts(String text) {
        return decodeMap(text, Long::valueOf, Long::sum);
    }

    static String encodeTableCounters(Map<String, LoadCounters> tableCounters) {
        return encodeMap(
                tableCounters,
                counters -> counters.toList().stream().map(String::valueOf).collect(joining(",")));
    }

    static Map<String, LoadCounters> decodeTableCounters(String text) {
        return decodeMap(
                text,
                values -> LoadCounters.fromList(
                        Stream.of(values.split(",", -1)).map(Long::valueOf).toList()),
                LoadCounters::plus);
    }

    private static <T> String encodeMap(Map<String, T> map, Function<T, String> valueEncoder) {
        return map.entrySet().stream()
                .map(entry -> URLEncoder.encode(entry.getKey(), UTF_8) + "=" + valueEncoder.apply(entry.getValue()))
                .collect(joining("&"));
    }

    /// Keys that differ only in unpaired surrogates have one encoding, so `merger` combines their values.
    private static <T> Map<String, T> decodeMap(
            String text, Function<String, T> valueDecoder, BinaryOperator<T> merger) {
        return Stream.of(text.split("&", -1))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> pair.split("=", 2))
                .collect(toMap(pair -> URLDecoder.decode(pair[0], UTF_8), pair -> valueDecoder.apply(pair[1]), merger));
    }

    /// Encodes each remediation as one line.
    static String encodeRemediations(List<Remediation> remediations) {
        return remediations.stream()
                .map(item -> encodeList(List.of(item.action().name(), item.purpose(), item.subject(), item.argument())))
                .collect(joining("\n"));
    }

    static List<Remediation> decodeRemediations(String text) {
        return text.lines()
                .map(ColumnCodecs::decodeList)
                .map(parts -> new Remediation(
                        Remediation.Action.valueOf(parts.get(0)), parts.get(1), parts.get(2), parts.get(3)))
                .toList();
    }
}
