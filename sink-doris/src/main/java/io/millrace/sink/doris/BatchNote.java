package io.millrace.sink.doris;

import java.time.Instant;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/// What the ledger stores with a staged batch. It is encoded as lines: the sentinel label, then names and values.
///
/// @param sentinelLabel a label that had finished when the batch was created, or an empty string
/// @param creationTime the epoch for a batch of release 0.1.0, which stored no time
/// @param bodyHeaders the headers that describe the batch's file, so that altering the job does not affect them
record BatchNote(String sentinelLabel, Instant creationTime, Map<String, String> bodyHeaders) {
    /// Not a valid header name.
    private static final String CREATION_TIME = "@created";

    String encode() {
        var lines = new StringJoiner("\n").add(sentinelLabel).add(CREATION_TIME).add(creationTime.toString());
        bodyHeaders.forEach((name, value) -> lines.add(name).add(value));
        return lines.toString();
    }

    static BatchNote decode(String text) {
        String[] lines = text.split("\n", -1);
        var headers = new TreeMap<String, String>();
        for (int i = 1; i + 1 < lines.length; i += 2) {
            headers.put(lines[i], lines[i + 1]);
        }
        String creationTime = headers.remove(CREATION_TIME);
        return new BatchNote(lines[0], creationTime == null ? Instant.EPOCH : Instant.parse(creationTime), headers);
    }
}
