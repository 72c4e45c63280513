package io.millrace.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

final class KafkaSandboxTest {
    @Test
    void keepsItsDataAcrossARestartAndDeletesItOnClose() throws Exception {
        Path certificate;
        try (var kafka = KafkaSandbox.startSecured()) {
            certificate = kafka.getCaCertificate();
            assertThat(certificate).content().startsWith("-----BEGIN CERTIFICATE-----");
            var partition = new TopicPartition(kafka.newTopic(2), 1);
            kafka.send(partition.topic(), 1, "a", null);

            kafka.restart();
            kafka.send(partition.topic(), 1, "c");

            var endOffsets = kafka.getAdmin().listOffsets(Map.of(partition, OffsetSpec.latest()));
            assertThat(endOffsets.partitionResult(partition).get().offset()).isEqualTo(3);
        }
        assertThat(certificate.getParent()).doesNotExist();
    }

    @Test
    void deletesItsDataAfterAKilledJvm() throws IOException {
        Process owner = OwnerProcess.start(SandboxOwner.class);
        Path dataDirectory = Path.of(owner.inputReader().readLine());
        assertThat(dataDirectory).isNotEmptyDirectory();

        owner.destroyForcibly();

        await().atMost(Duration.ofSeconds(30)).until(() -> Files.notExists(dataDirectory.getParent()));
    }

    /// Prints the data directory of a sandbox, and keeps it running until standard input is closed.
    static final class SandboxOwner {
        private SandboxOwner() {}

        static void main() throws Exception {
            try (var kafka = KafkaSandbox.start()) {
                int brokerId = kafka.getAdmin()
                        .describeCluster()
                        .nodes()
                        .get()
                        .iterator()
                        .next()
                        .id();
                var directories = kafka.getAdmin()
                        .describeLogDirs(List.of(brokerId))
                        .allDescriptions()
                        .get();
                IO.readln(directories.get(brokerId).keySet().iterator().next() + "\n");
            }
        }
    }
}
