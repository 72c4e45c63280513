package io.millrace.source.kafka;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/// Detects a consumer's metadata updates, without which it cannot start reading a recreated topic. It extends a
/// deserializer because the consumer notifies only its plugins.
final class MetadataUpdateListener extends ByteBufferDeserializer implements ClusterResourceListener {
    private final AtomicBoolean isUpdated = new AtomicBoolean(true);

    @Override
    public void onUpdate(ClusterResource cluster) {
        isUpdated.set(true);
    }

    /// Whether there has been an update since the last call. The first call returns true.
    boolean getAndClearUpdated() {
        return isUpdated.getAndSet(false);
    }
}
