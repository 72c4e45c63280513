package io.millrace.spring;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.core.Millrace;
import io.millrace.metrics.JobMetrics;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/// Publishes the jobs' metrics to the application's registry.
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnBean(MeterRegistry.class)
final class MetricsConfiguration {
    @Bean(name = "millraceMetrics", destroyMethod = "")
    JobMetrics createMetrics(MeterRegistry registry) {
        return new JobMetrics(registry);
    }

    @Bean("millraceMetricsCustomizer")
    MillraceBuilderCustomizer createMetricsCustomizer(JobMetrics metrics) {
        return builder -> builder.listener(metrics);
    }

    /// This bean closes the metrics. It depends on `millrace`, so Spring destroys it first.
    @Bean("millraceMetricsWatch")
    @Lazy(false)
    AutoCloseable watchJobs(JobMetrics metrics, Millrace millrace) {
        metrics.watch(millrace);
        return () -> metrics.close();
    }
}
