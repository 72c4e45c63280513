package io.millrace.benchmarks.data;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/// The target database, dataset and workload of a measurement.
public record Scenario(DatabaseKind database, Dataset dataset, Workload workload, Set<Variation> variations) {
    public static final String PRIMARY_KEY = ", PRIMARY KEY (id)";

    /// An empty PostgreSQL table, for benchmarks that produce their own line items.
    public static final Scenario EMPTY_LINE_ITEMS = of(DatabaseKind.POSTGRES, Dataset.ofLineItems(0));

    /// A deviation from the standard conditions.
    public enum Variation {
        /// The job has no `PARALLEL` clause, and a baseline has one thread.
        ONE_WORKER,
        /// Each round trip to the database takes 5 ms longer.
        NETWORK_LATENCY,
        /// The table has a `CHECK` that accepts all line items.
        ACCEPTING_CHECK,
        /// The table has a `CHECK` that rejects a random 1% of the line items.
        REJECTING_CHECK,
        /// The constraint of [#ACCEPTING_CHECK] or [#REJECTING_CHECK] is a foreign key to the valid suppliers instead.
        FOREIGN_KEY
    }

    public static Scenario of(DatabaseKind database, Dataset dataset) {
        return new Scenario(database, dataset, Workload.INSERT, Set.of());
    }

    public Scenario with(Workload other) {
        return new Scenario(database, dataset, other, variations);
    }

    public Scenario with(Dataset other) {
        return new Scenario(database, other, workload, variations);
    }

    public Scenario with(Variation variation) {
        return new Scenario(
                database,
                dataset,
                workload,
                Sets.union(variations, Set.of(variation)).immutableCopy());
    }

    public boolean has(Variation variation) {
        return variations.contains(variation);
    }

    /// An embedded database supports only one writer, and a partition has only one reader.
    public int getWorkerCount() {
        return database.isEmbedded() || has(Variation.ONE_WORKER) ? 1 : Math.min(2, dataset.partitionCount());
    }

    /// Returns the clauses of `CREATE ROUTINE LOAD` between the table and the source.
    public String formatJobClauses() {
        var properties = new StringJoiner(", ", " PROPERTIES (", ")").setEmptyValue("");
        if (workload.isPartial()) {
            properties.add("'partial_columns' = 'true'");
        }
        if (hasCheck()) {
            properties.add("'max_filter_ratio' = '0.1'");
        }
        return (getWorkerCount() == 1 ? "" : "PARALLEL %d ".formatted(getWorkerCount()))
                + workload.getClauses()
                + properties;
    }

    /// Returns the statements that create the table `target` with its initial rows.
    public List<String> formatSetupStatements() {
        var statements = new ArrayList<String>();
        if (database == DatabaseKind.POSTGRES) {
            statements.add("CREATE TYPE %s AS %s".formatted(ColumnKind.POSTGRES_ENUM_NAME, ColumnKind.ENUM_DEFINITION));
        }
        String isValidSupplier = "%% 100 >= %d".formatted(has(Variation.REJECTING_CHECK) ? 1 : 0);
        String constraint = hasCheck() ? ", CHECK (supplier %s)".formatted(isValidSupplier) : "";
        if (has(Variation.FOREIGN_KEY)) {
            statements.add("CREATE TABLE suppliers (id INT PRIMARY KEY)");
            statements.add("INSERT INTO suppliers SELECT n FROM (%s) ids WHERE n %s"
                    .formatted(database.formatSeriesQuery(LineItemGenerator.SUPPLIER_COUNT), isValidSupplier));
            constraint = ", FOREIGN KEY (supplier) REFERENCES suppliers (id)";
        }
        statements.add("CREATE TABLE target (%s%s%s)"
                .formatted(
                        dataset.schema().formatColumnDefinitions(database),
                        workload.hasPrimaryKey() ? PRIMARY_KEY : "",
                        constraint));
        workload.findStoredKeyCondition().ifPresent(condition -> {
            statements.add("INSERT INTO target (id) SELECT n FROM (%s) ids WHERE %s"
                    .formatted(database.formatSeriesQuery(dataset.rowCount()), condition));
            if (database == DatabaseKind.POSTGRES) {
                statements.add("VACUUM ANALYZE target");
            }
        });
        if (database == DatabaseKind.POSTGRES) {
            // Otherwise the loader would pay for earlier writes.
            statements.add("CHECKPOINT");
        }
        return statements;
    }

    public ExpectedTable getExpectedTable() {
        boolean changesRows = workload == Workload.MERGE || workload == Workload.EXPRESSIONS;
        return new ExpectedTable(
                dataset.schema(),
                dataset.rowCount(),
                changesRows ? workload : Workload.INSERT,
                has(Variation.REJECTING_CHECK));
    }

    private boolean hasCheck() {
        return has(Variation.ACCEPTING_CHECK) || has(Variation.REJECTING_CHECK);
    }
}
