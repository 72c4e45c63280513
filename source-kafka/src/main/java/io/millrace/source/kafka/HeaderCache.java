package io.millrace.source.kafka;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/// Converts the headers of one partition's records to maps. Consecutive records often have equal headers, and then
/// share one map.
final class HeaderCache {
    private Header[] headers = {};
    private Map<String, ByteBuffer> valuesByName = Map.of();

    /// Returns the last value of each name, as Kafka's own lookup does, unless that is null.
    Map<String, ByteBuffer> convertToMap(Headers recordHeaders) {
        Header[] current = recordHeaders.toArray();
        if (!Arrays.equals(current, headers)) {
            var values = new HashMap<String, ByteBuffer>();
            for (Header header : current) {
                values.compute(header.key(), (_, _) -> header.value() == null ? null : ByteBuffer.wrap(header.value()));
            }
            headers = current;
            valuesByName = Map.copyOf(values);
        }
        return valuesByName;
    }
}
