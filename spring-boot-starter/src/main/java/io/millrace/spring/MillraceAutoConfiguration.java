package io.millrace.spring;

import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Plugin;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.sink.Sink;
import io.millrace.core.Millrace;
import io.millrace.core.MillraceBuilder;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.LogEntry;
import io.millrace.sink.jdbc.Jdbc;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/// Opens a [Millrace] on the application's `DataSource`, and runs the application's jobs.
@AutoConfiguration(
        afterName = "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration")
@ConditionalOnBooleanProperty(name = "millrace.enabled", matchIfMissing = true)
@EnableConfigurationProperties(MillraceProperties.class)
@Import({MetricsConfiguration.class, HealthConfiguration.class})
public final class MillraceAutoConfiguration {
    static final Log LOG = LogFactory.getLog("io.millrace");

    MillraceAutoConfiguration() {}

    @Bean("millraceBindHandlerAdvisor")
    static ConfigurationPropertiesBindHandlerAdvisor createBindHandlerAdvisor(Environment environment) {
        return parent -> new ReferenceBindHandler(parent, environment);
    }

    /// Spring destroys this bean before the beans that its providers have returned, such as the pool.
    @Bean("millrace")
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    Millrace openMillrace(
            MillraceProperties properties,
            ApplicationContext context,
            ObjectProvider<Sink> sink,
            @MillraceDataSource ObjectProvider<DataSource> qualifiedDataSource,
            ObjectProvider<DataSource> dataSource,
            ObjectProvider<Plugin> plugins,
            ObjectProvider<Factory<?>> factories,
            ObjectProvider<SqlFunction> functions,
            ObjectProvider<MillraceBuilderCustomizer> customizers) {
        MillraceBuilder builder = createBuilder(
                        properties,
                        sink,
                        () -> Optional.ofNullable(qualifiedDataSource.getIfAvailable())
                                .or(() -> Optional.ofNullable(dataSource.getIfUnique())))
                .logger(MillraceAutoConfiguration::writeLogEntry)
                .listener(context::publishEvent);
        Optional.ofNullable(properties.home()).map(Path::of).map(Home::at).ifPresent(builder::home);
        plugins.orderedStream().forEach(builder::plugin);
        List<Factory<?>> factoryBeans = factories.orderedStream().toList();
        builder.plugin(() -> factoryBeans);
        functions.orderedStream().forEach(builder::function);
        customizers.orderedStream().forEach(customizer -> customizer.customizeBuilder(builder));
        return builder.open();
    }

    @Bean("millraceJobRunner")
    MillraceJobRunner createJobRunner(
            Millrace millrace, MillraceProperties properties, ObjectProvider<Job> jobs, ApplicationContext context) {
        return new MillraceJobRunner(millrace, properties, new JobInstaller(millrace, properties, jobs, context));
    }

    private static MillraceBuilder createBuilder(
            MillraceProperties properties, ObjectProvider<Sink> sink, Supplier<Optional<DataSource>> dataSource) {
        String url = properties.targetUrl();
        if (url != null) {
            MillraceBuilder builder = Millrace.builder(url);
            JobPropertiesMapper.removeRelaxedDuplicates(properties.targetOptions())
                    .forEach(builder::targetOption);
            Optional.ofNullable(properties.ledgerSchema())
                    .ifPresent(schema -> builder.targetOption("ledger_schema", schema));
            return builder;
        } else if (!properties.targetOptions().isEmpty()) {
            throw new InvalidJobException(
                    "millrace.target-options requires millrace.target-url. Set it, or remove them.");
        }
        Sink sinkBean = sink.getIfAvailable();
        if (sinkBean == null) {
            DataSource pool = dataSource
                    .get()
                    .orElseThrow(
                            () -> new InvalidJobException(
                                    "Millrace has no target, because the application has no DataSource, or several without a primary one. Configure spring.datasource, annotate one with @MillraceDataSource, or set millrace.target-url."));
            return Millrace.builder(Jdbc.on(pool, properties.ledgerSchema()));
        } else if (properties.ledgerSchema() != null) {
            throw new InvalidJobException(
                    "millrace.ledger-schema does not apply to a Sink bean. Remove it, and configure the bean, as with Jdbc.on(dataSource, ledgerSchema).");
        }
        return Millrace.builder(sinkBean);
    }

    /// The default logger uses `java.util.logging`, whose own shutdown hook removes its handlers before the jobs stop.
    private static void writeLogEntry(LogEntry entry) {
        switch (entry.level()) {
            case ERROR -> LOG.error(entry.formatLine());
            case WARNING -> LOG.warn(entry.formatLine());
            case INFO -> LOG.info(entry.formatLine());
            default -> {
                if (LOG.isDebugEnabled()) {
                    LOG.debug(entry.formatLine());
                }
            }
        }
    }
}
