package io.millrace.sink.jdbc.multitable;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.sink.RowError;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.OptionalInt;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the sequences whose result would differ without an error if they were written as one [Segment].
final class SegmentTest {
    private MultiTableFixture fixture;

    @BeforeEach
    void createTables(@TempDir Path directory) {
        fixture = new MultiTableFixture(
                TestDatabase.SQLITE.createDatabase(directory),
                "CREATE TABLE customers (id INT PRIMARY KEY)",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer INT REFERENCES customers ON DELETE CASCADE)",
                "CREATE TABLE items (id INT PRIMARY KEY, order_id INT REFERENCES orders ON DELETE CASCADE, note INT)",
                "CREATE TABLE products (id INT PRIMARY KEY, code INT UNIQUE)",
                "CREATE TABLE offers (id INT PRIMARY KEY, code INT REFERENCES products (code) ON UPDATE CASCADE)");
        fixture.commitChanges("customers 1", "customers 2", "orders 1,1", "orders 2,2", "items 1,1,7");
    }

    @AfterEach
    void closeFixture() {
        fixture.close();
    }

    @Test
    void rowThatACascadeDeletedReturnsWithoutItsChildren() {
        fixture.commitChanges("customers 1>", "orders 1,2");

        assertThat(fixture.readTable("orders")).containsExactly("1,2", "2,2");
        assertThat(fixture.readTable("items")).isEmpty();
    }

    @Test
    void rowThatACascadeDeletedReturnsWithoutItsValues() {
        fixture.commitChanges("orders 1>", "items 1,2,~");

        assertThat(fixture.readTable("items")).containsExactly("1,2,NULL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders 1>", "customers 1>"})
    void childOfADeletedRowIsRejected(String deletion) {
        assertThat(fixture.tryChanges(deletion, "items 2,1,8").map(RowError::row))
                .contains(OptionalInt.of(1));
    }

    @Test
    void updateActionReachesAPrecedingChild() {
        fixture.commitChanges("products 1,1", "products 2,2");
        fixture.commitChanges("offers 1,1", "products 1,9", "products 2,1");

        assertThat(fixture.readTable("offers")).containsExactly("1,9");
    }
}
