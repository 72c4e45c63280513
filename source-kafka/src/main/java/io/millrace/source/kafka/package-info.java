/// The `kafka` source, with one split for each partition of a topic. Positions are stored in the job's ledger, so it
/// joins no consumer group and never starts from offsets committed to Kafka.
@NullMarked
package io.millrace.source.kafka;

import org.jspecify.annotations.NullMarked;
