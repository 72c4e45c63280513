package io.millrace.source.kafka;

import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.StreamContract;
import java.util.ArrayList;
import java.util.List;

final class KafkaContractTest extends StreamContract {
    private final KafkaSandbox kafka = KafkaSandbox.getShared();
    private final String topic = kafka.newTopic(1);
    private final List<Split> splits = new ArrayList<>();

    @Override
    protected Factory<Source> factory() {
        return KafkaSourceFixture.createFactory();
    }

    @Override
    protected Settings settings() {
        return KafkaSourceFixture.of(kafka, topic).settings();
    }

    @Override
    protected Split addSplit() {
        splits.add(new Split(topic + "-" + splits.size()));
        if (splits.size() > 1) {
            kafka.increasePartitions(topic, splits.size());
        }
        return splits.getLast();
    }

    @Override
    protected void append(Split split, String... values) {
        kafka.send(topic, splits.indexOf(split), values);
    }

    @Override
    protected boolean hasTombstones() {
        return true;
    }
}
