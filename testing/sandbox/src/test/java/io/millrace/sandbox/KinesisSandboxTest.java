package io.millrace.sandbox;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.Test;

final class KinesisSandboxTest {
    @Test
    void continuesAfterAClientAbortsARequest() throws IOException {
        try (var kinesis = KinesisSandbox.start()) {
            var endpoint = URI.create(kinesis.getEndpoint());
            try (var socket = new Socket(endpoint.getHost(), endpoint.getPort())) {
                String truncatedRequest = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{";
                socket.getOutputStream().write(truncatedRequest.getBytes(US_ASCII));
                socket.shutdownOutput();
                assertThat(socket.getInputStream()).asString(US_ASCII).startsWith("HTTP/1.1 400");
            }

            assertThat(kinesis.newStream(1)).isEqualTo("stream1");
        }
    }
}
