package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.sandbox.KafkaSandbox;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/// Generates the demo's orders, and sends them to its topic.
final class DemoOrderProducer implements AutoCloseable {
    private static final String TOPIC = "orders";
    private static final int PARTITION_COUNT = 3;
    private static final Duration SEND_INTERVAL = Duration.ofMillis(100);
    private static final List<String> CITIES = List.of("Lisbon", "Nairobi", "杭州", "\"Portland, OR\"", "São Paulo");

    private final Producer<byte[], byte[]> producer;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private int lastOrderId;
    private int tickCount;

    DemoOrderProducer(KafkaSandbox kafka) {
        kafka.createTopic(TOPIC, PARTITION_COUNT);
        producer = kafka.createProducer();
    }

    /// Every fiftieth order is a refund, which the job's `WHERE` filters out.
    static String formatOrder(int id) {
        BigDecimal amount = BigDecimal.valueOf((id % 50 == 0 ? -1 : 1) * (100 + id * 7919L % 20_000), 2);
        return id + "," + CITIES.get(id % CITIES.size()) + "," + amount + ","
                + LocalDate.of(2026, 1, 1).plusDays(id % 365);
    }

    void send(long count) {
        for (long i = 0; i < count; i++) {
            send(formatOrder(++lastOrderId));
        }
        producer.flush();
    }

    /// Sends two invalid orders, and then valid orders at an oscillating rate until it is closed.
    void startSending() {
        send(++lastOrderId + ",Lisbon,n/a,2026-03-14");
        send(++lastOrderId + ",Nairobi,18.50,2026-02-30");
        var _ = timer.scheduleAtFixedRate(
                () -> send(Math.round(100 + 60 * Math.sin(tickCount++ / 60.0))),
                0,
                SEND_INTERVAL.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        timer.close();
        producer.close();
    }

    private void send(String order) {
        var _ = producer.send(new ProducerRecord<>(TOPIC, lastOrderId % PARTITION_COUNT, null, order.getBytes(UTF_8)));
    }
}
