package io.millrace.toolkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class IdentifiersTest {
    @ParameterizedTest
    @CsvSource({
        "eventId, event_id",
        "EventID, event_id",
        "HTTPStatus, http_status",
        "userIDs, user_ids",
        "sourceIPv4, source_ipv4",
        "address2Line, address2_line",
        "s3URL, s3_url",
        "B2B, b2b",
        "prénomÉlève, prénom_élève",
        "user.firstName, user_first_name",
        "Energy (kWh), energy_kwh",
        "xMin, x_min"
    })
    void separatesTheWordsOfCamelCase(String field, String expectedName) {
        assertThat(Identifiers.toSnakeCaseNames(List.of(field))).containsExactly(expectedName);
        assertThat(FieldMatch.toColumnName(field)).isEqualTo(expectedName);
        assertThat(FieldMatch.find(field, List.of("other", expectedName)).columns())
                .containsExactly(expectedName);
    }

    @Test
    void onlyAColumnWithMoreWordSeparatorsIsShadowed() {
        assertThat(FieldMatch.findShadowedColumns("eventid", List.of("EVENT_ID", "_eventid", "event__id", "eventId")))
                .containsExactly("EVENT_ID");
        assertThat(FieldMatch.findShadowedColumns("event_id", List.of("eventid")))
                .isEmpty();
        assertThat(FieldMatch.findShadowedColumns("line1", List.of("line_1"))).isEmpty();
    }

    @Test
    void lowercaseNameIsCloserThanSnakeCaseName() {
        assertThat(FieldMatch.find("eventId", List.of("event_id", "eventid")).columns())
                .containsExactly("eventid");
        assertThat(FieldMatch.find("a.bC", List.of("a_b_c", "a_bc")).columns()).containsExactly("a_bc");
    }

    @Test
    void matchIgnoresCaseUnlessAmbiguous() {
        List<String> names = List.of("id", "ID", "Price");

        assertThat(Identifiers.findMatch("ID", names)).contains("ID");
        assertThat(Identifiers.findMatch("PRICE", names)).contains("Price");
        assertThat(Identifiers.findMatch("Id", names)).isEmpty();
    }

    @Test
    void unknownNameSuggestsClosestName() {
        assertThatThrownBy(() -> Identifiers.resolveName("prize", List.of("id", "price"), "column", "the table t"))
                .isInstanceOf(InvalidJobException.class)
                .hasMessage("There is no column 'prize' in the table t. Did you mean 'price'?");
        assertThatThrownBy(() -> Identifiers.resolveName("t", List.of(), "table", "the database"))
                .hasMessage("There is no table 't' in the database.");
    }

    @Test
    void longFieldNameIsTruncatedAtCharacterBoundary() {
        assertThat(Identifiers.toColumnNames(List.of("a" + "é".repeat(1_000_000))))
                .containsExactly("a" + "é".repeat(28));
    }
}
