package io.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SettingsTest {
    private static final Option<String> TOPIC =
            Option.text("topic").alias("subject").required().help("What to read.");
    private static final Option<Long> WORKERS = Option.integer("workers", 1, 8).orElse("1");
    private static final Option<Boolean> TRIM = Option.flag("TRIM");
    private static final Option<Long> PIN =
            Option.integer("pin", 0, Long.MAX_VALUE).secret();
    private static final List<Option<?>> OPTIONS = List.of(TOPIC, WORKERS, TRIM, PIN);
    private static final Settings MINIMAL_SETTINGS = Settings.NONE.with("topic", "orders");

    @Test
    void validationNormalizesKeysAndAddsDefaults() {
        Settings checked =
                Settings.of(Map.of("SUBJECT", "orders", "trim", " True ")).validate(OPTIONS);

        assertThat(checked).isEqualTo(Settings.of(Map.of("topic", "orders", "TRIM", " True ", "workers", "1")));
        assertThat(checked.get(TRIM)).isTrue();
        assertThat(checked.find(PIN)).isEmpty();
    }

    @Test
    void laterValueOverridesWithoutChangingTheOriginal() {
        assertThat(MINIMAL_SETTINGS.with("topic", "other").get(TOPIC)).isEqualTo("other");
        assertThat(MINIMAL_SETTINGS.get(TOPIC)).isEqualTo("orders");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            workers | 9       | Invalid value '9' for workers: expected an integer from 1 to 8.
            workers | 1.5     | Invalid value '1.5' for workers: expected an integer from 1 to 8.
            trim    | maybe   | Invalid value 'maybe' for TRIM: expected TRUE or FALSE.
            pin     | hunter2 | Invalid value for pin: expected an integer of at least 0.
            wrokers | 2       | Unknown option 'wrokers'. Did you mean 'workers'?
            subject | orders  | The option 'topic' is specified twice. Remove one.
            """)
    void errorStatesExpectedValue(String key, String value, String message) {
        assertThatThrownBy(() -> MINIMAL_SETTINGS.with(key, value).validate(OPTIONS))
                .isInstanceOf(InvalidJobException.class)
                .hasMessage(message)
                .hasNoCause();
    }

    @Test
    void missingOptionErrorIncludesHelp() {
        assertThatThrownBy(() -> Settings.NONE.validate(OPTIONS))
                .hasMessage("The option 'topic' is missing. What to read.");
    }

    @Test
    void onlyListOptionAcceptsList() {
        Settings two = Settings.NONE.with("topic", "a", "b");

        assertThat(two.get(Option.list("topic"))).containsExactly("a", "b");
        assertThatThrownBy(() -> two.get(TOPIC)).hasMessageContaining("expected one value");
    }

    @Test
    void toStringOmitsValues() {
        assertThat(MINIMAL_SETTINGS.with("pin", "1234")).hasToString("Settings[pin, topic]");
    }
}
