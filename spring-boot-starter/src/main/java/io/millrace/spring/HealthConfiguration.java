package io.millrace.spring;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/// Adds the health indicator `millrace`.
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
final class HealthConfiguration {
    /// It is nested because Spring loads all conditions of a class before it evaluates one, and Actuator is optional.
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnEnabledHealthIndicator("millrace")
    @ConditionalOnMissingBean(name = "millraceHealthIndicator")
    static final class IndicatorConfiguration {
        @Bean("millraceJobStates")
        JobStateTracker createStateTracker() {
            return new JobStateTracker();
        }

        @Bean("millraceHealthIndicator")
        HealthIndicator createHealthIndicator(JobStateTracker tracker, MillraceJobRunner runner) {
            return () -> tracker.computeHealth(runner.isRunning());
        }
    }
}
