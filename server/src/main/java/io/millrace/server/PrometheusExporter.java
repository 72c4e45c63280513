package io.millrace.server;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.JobEvent;
import io.millrace.metrics.JobMetrics;
import java.util.function.Consumer;

/// Keeps [JobMetrics] in a Prometheus registry for an [ApiServer] to serve.
public final class PrometheusExporter implements Consumer<JobEvent>, AutoCloseable {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final JobMetrics metrics = new JobMetrics(registry);
    private final boolean isPublic;

    /// @param isPublic whether `/metrics` can be read without a token
    public PrometheusExporter(boolean isPublic) {
        this.isPublic = isPublic;
    }

    /// See [JobMetrics#watch].
    public void watch(Millrace millrace) {
        metrics.watch(millrace);
    }

    @Override
    public void accept(JobEvent event) {
        metrics.accept(event);
    }

    @Override
    public void close() {
        metrics.close();
        registry.close();
    }

    boolean isPublic() {
        return isPublic;
    }

    String formatMetrics() {
        return registry.scrape(CONTENT_TYPE);
    }
}
