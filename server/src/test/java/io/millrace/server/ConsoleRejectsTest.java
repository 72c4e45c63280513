package io.millrace.server;

import static io.millrace.fixtures.MillraceFixture.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The rejected rows on a job's page.
final class ConsoleRejectsTest extends AbstractConsoleTest {
    @Test
    void pagesAreNewestFirstAndRefreshedAfterPurge() {
        fixture.createJob("id INT", "PROPERTIES ('max_error_number' = '250')");
        fixture.load(IntStream.range(0, 250).mapToObj(index -> "x" + index).toArray(String[]::new));
        openJobPage();

        BROWSER.awaitText("#reject-summary", "250 rows, newest first. Page 1");
        assertThat(listTexts("mark")).startsWith("x249,x248,").endsWith(",x230");
        assertThat(BROWSER.getText("#rejects small")).matches("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d [A-Z]{3}.*");
        BROWSER.activateControl("Older");
        BROWSER.awaitText("#reject-summary", "Page 2");
        assertThat(listTexts("mark")).startsWith("x229,").endsWith(",x210");
        BROWSER.activateControl("Newer");
        BROWSER.awaitText("mark", "x249");

        fixture.execute("PURGE ROUTINE LOAD ERRORS FOR j");
        triggerPoll();

        BROWSER.awaitText("#reject-summary", "No rejected rows.");
        waitUntilAsserted(() -> assertThat(listTexts("mark")).isEmpty());
    }

    @Test
    void largeRowIsFetchedOnlyOnRequest() throws IOException {
        String value = "v".repeat(5_000);
        fixture.createJob("name TEXT, id INT NOT NULL", "PROPERTIES ('max_error_number' = '9')");
        fixture.load("ann,\\N", "n".repeat(780_000) + "," + value);
        openJobPage();

        BROWSER.awaitText("mark", "vvv…");
        assertThat(listTexts("mark")).endsWith(",\\N");
        assertResponsiveLayout("rejects");
        assertThat(BROWSER.evaluate(
                        "performance.getEntriesByType('resource').every(entry => entry.decodedBodySize < 20000)"))
                .isEqualTo("true");

        BROWSER.activateControl("Expand");
        BROWSER.awaitText("mark", value);
        fixture.load("bo,2");
        triggerPoll();

        BROWSER.awaitText(".counters dd", "1");
        assertThat(BROWSER.getText("mark")).isEqualTo(value);
        assertThat(countRequests("rejects")).isOne();
    }

    @Test
    void tablesAreListedAndFilterTheRejectedRows() throws IOException {
        fixture.execute("""
                CREATE TABLE orders (id INT); CREATE TABLE "o'clock" (name TEXT, id INT); CREATE TABLE items (id INT);
                CREATE ROUTINE LOAD j PROPERTIES ('table_prefix' = 'true', 'max_error_number' = '9')""" + MillraceFixture.FROM_MEMORY);
        IntStream.range(0, 150).forEach(index -> fixture.memorySource.append("p" + index));
        fixture.load("orders|1", "orders|x", "orders|y", "o'clock|ann,7.5", "items|1", "no prefix");
        fixture.memorySource.append("p77", "items|2");
        openJobPage();

        assertThat(BROWSER.getText("#tables"))
                .isEqualToIgnoringWhitespace("orders 1 0 0 2  o'clock 0 0 0 1  (no table) 0 0 0 1  items 1 0 0 0");
        assertThat(BROWSER.getText("main")).contains("3 tables", "100 of 151 partitions");
        assertThat(BROWSER.getText("#splits")).startsWith("p77");
        assertResponsiveLayout("tables");

        BROWSER.typeIntoField("Filter tables", "ITEM");
        BROWSER.awaitText("#tables tr", "items");

        BROWSER.typeIntoField("Table of the rejected rows", "o");
        waitUntilAsserted(() -> assertThat(listTexts("#rejects strong")).isEqualTo("o'clock"));
        assertThat(BROWSER.getText("mark")).isEqualTo("7.5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AVRO     | row.avsc  | 0e04c3a9     | {"type":"record","name":"Row","fields":[{"name":"id","type":"int"},{"name":"name","type":"string"}]}
            PROTOBUF | row.proto | 08071202c3a9 | syntax = "proto3"; message Row { int32 id = 1; string name = 2; }
            """)
    void rejectedBinaryRowIsShownAsJson(String format, String fileName, String hexMessage, String schema)
            throws IOException {
        fixture.execute("""
                CREATE TABLE t (id INT CHECK (id <> 7), name TEXT);
                CREATE ROUTINE LOAD j ON t PROPERTIES ('max_error_number' = '1')
                FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = '%s', schema_file = '%s'))""".formatted(format, Files.writeString(directory.resolve(fileName), schema)));
        fixture.memorySource.append("s", HexFormat.of().parseHex(hexMessage));
        fixture.load();

        openJobPage();

        BROWSER.awaitText("#rejects code", "{\"id\":7,\"name\":\"é\"}");
    }
}
