package com.example.spring;

import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import io.millrace.core.runtime.JobEvent;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;

/// Loads the topic `orders` into PostgreSQL, with the job of `application.yaml`.
@SpringBootApplication
public class ShopApplication {
    private static final Logger LOG = LoggerFactory.getLogger(ShopApplication.class);

    public static void main(String[] arguments) {
        SpringApplication.run(ShopApplication.class, arguments);
    }

    @Bean
    SqlFunction declareEmailDomain() {
        return SqlFunction.declare("email_domain(email)", "The part of `email` after the at sign.")
                .withParameters(ValueType.TEXT)
                .returning(ValueType.TEXT, arguments -> extractDomain(arguments.getString(0)));
    }

    @EventListener
    void logReject(JobEvent.Rejected event) {
        LOG.warn("Rejected: {}", event.reject().reason());
    }

    private static String extractDomain(String email) {
        int atIndex = email.lastIndexOf('@');
        if (atIndex < 0) {
            throw new IllegalArgumentException("The email address has no @");
        }
        return email.substring(atIndex + 1);
    }
}
