/// Reads the shards of a Kinesis data stream.
@NullMarked
package io.millrace.source.kinesis;

import org.jspecify.annotations.NullMarked;
