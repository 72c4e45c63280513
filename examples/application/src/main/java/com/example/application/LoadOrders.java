package com.example.application;

import com.zaxxer.hikari.HikariDataSource;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.format.csv.Csv;
import io.millrace.sink.jdbc.Jdbc;
import io.millrace.source.kafka.Kafka;
import io.millrace.sql.Expressions;
import javax.sql.DataSource;

/// Loads the topic `orders` into the table `orders (id, amount)`. Its arguments are the brokers and a JDBC URL.
public final class LoadOrders {
    private LoadOrders() {}

    static void main(String[] arguments) {
        try (var pool = new HikariDataSource()) {
            pool.setJdbcUrl(arguments[1]);
            load(arguments[0], pool);
        }
    }

    private static void load(String brokers, DataSource pool) {
        Job job = Job.builder("load_orders", "orders")
                .source(Kafka.topic(brokers, "orders").fromBeginning())
                .format(Csv.delimitedBy(",").quotedBy('"').withoutEscape())
                .where(Expressions.parse("amount > 0"))
                .parallel(2)
                .maxErrors(100)
                .build();

        try (Millrace millrace = Millrace.builder(Jdbc.on(pool))
                .onReject(event -> IO.println("Rejected: " + event.reject().reason()))
                .open()) {
            millrace.create(job);
            IO.println("Loaded: " + millrace.catchUp(job.name()).loaded());
        }
    }
}
