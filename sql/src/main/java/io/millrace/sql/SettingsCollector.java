package io.millrace.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.sql.grammar.RoutineLoadParser.BackslashContext;
import io.millrace.sql.grammar.RoutineLoadParser.KeyValueContext;
import io.millrace.sql.grammar.RoutineLoadParser.SettingContext;
import io.millrace.sql.grammar.RoutineLoadParser.SettingsContext;
import io.millrace.sql.grammar.RoutineLoadParser.ValueContext;
import io.millrace.sql.grammar.RoutineLoadParser.WordContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;

/// Collects settings and rejects duplicate keys.
final class SettingsCollector {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{[A-Za-z_]\\w*+}");

    /// A setting and its parse tree node.
    record Setting(String key, List<String> values, ParserRuleContext node) {
        /// Returns the values as one string, for a setting that does not accept a list.
        String joinValues() {
            return String.join(", ", values);
        }

        Setting withKey(String name) {
            return new Setting(name, values, node);
        }
    }

    private final StatementParser parser;
    private final LiteralParser literals;
    private final Map<String, List<String>> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    SettingsCollector(StatementParser parser, LiteralParser literals) {
        this.parser = parser;
        this.literals = literals;
    }

    Setting parseSetting(SettingContext setting) {
        return switch (setting) {
            case KeyValueContext pair -> {
                List<ValueContext> valueNodes = pair.value() != null
                        ? List.of(pair.value())
                        : pair.values() == null ? List.of() : pair.values().value();
                String key = pair.STRING() != null
                        ? literals.parseString(pair.STRING().getSymbol()).strip()
                        : pair.word().stream().map(WordContext::getText).collect(joining("."));
                if (CharMatcher.javaIsoControl().matchesAnyOf(key)) {
                    throw parser.createSyntaxError(pair, "the key contains a control character. Remove it.");
                }
                boolean isDelimiter = FormatProperties.isDelimiter(key)
                        && pair.value() != null
                        && pair.value().text() != null;
                yield new Setting(
                        key,
                        isDelimiter
                                ? List.of(literals.parseDelimiter(pair.value().text()))
                                : valueNodes.stream().map(literals::parseValue).toList(),
                        setting);
            }
            case BackslashContext _ -> new Setting("ESCAPE", List.of("\\"), setting);
            default ->
                throw parser.createSyntaxError(setting, "FORMAT is allowed only directly inside FROM STREAM (...).");
        };
    }

    void add(Setting setting) {
        if (!SecretRangeFinder.SECRET_KEY.matcher(setting.key()).find()
                && VARIABLE.matcher(setting.joinValues()).find()) {
            throw parser.createValidationError(
                    setting.node(),
                    "%s contains a variable such as ${name}, which only job files support. Specify ${env:NAME} or the literal value."
                            .formatted(Wording.quote(setting.key())));
        }
        if (values.put(setting.key(), setting.values()) != null) {
            throw parser.createValidationError(
                    setting.node(),
                    "%s is specified twice. Remove one of them.".formatted(Wording.quote(setting.key())));
        }
    }

    SettingsCollector addAll(SettingsContext list) {
        list.setting().forEach(setting -> add(parseSetting(setting)));
        return this;
    }

    /// Sets `key` unless the statement has set it.
    void addDefault(String key, String value) {
        values.putIfAbsent(key, List.of(value));
    }

    boolean contains(String key) {
        return values.containsKey(key);
    }

    /// Removes the setting `key` and returns its value.
    Optional<String> remove(String key) {
        return Optional.ofNullable(values.remove(key)).map(removed -> String.join(", ", removed));
    }

    Settings toSettings() {
        return new Settings(values);
    }
}
