package io.millrace.source.kafka;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.toolkit.RegexLimits;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/// The topics that a job reads: either a list of names, or a pattern.
///
/// @param names empty if there is a `pattern`
record TopicFilter(Set<String> names, @Nullable Pattern pattern) {
    static final String NAME_SYNTAX = "[\\w.-]{1,249}";

    static final Option<Set<String>> TOPIC = Option.list("kafka_topic")
            .map(TopicFilter::parseNames)
            .help("The topic to read, or a comma-separated list of topics.");
    static final Option<Pattern> PATTERN = Option.text("kafka_topic_pattern")
            .map(TopicFilter::parsePattern)
            .help("A regular expression that matches the whole names of the topics to read, including later ones.");

    /// An empty value counts as absent, because `ALTER` cannot remove an option.
    static TopicFilter of(Settings settings) {
        Set<String> names = settings.find(TOPIC).orElse(Set.of());
        Pattern pattern = settings.find(PATTERN)
                .filter(candidate -> !candidate.pattern().isEmpty())
                .orElse(null);
        if (names.isEmpty() && pattern == null) {
            throw new InvalidJobException(
                    "The option 'kafka_topic' is missing. Specify the topics to read, or kafka_topic_pattern.");
        } else if (!names.isEmpty() && pattern != null) {
            throw new InvalidJobException(
                    "A job has either kafka_topic or kafka_topic_pattern. Omit one of them, or set it to ''.");
        }
        return new TopicFilter(names, pattern);
    }

    boolean hasPattern() {
        return pattern != null;
    }

    /// Returns the topic, if the job can never have another.
    Optional<String> findSingleTopic() {
        return names.size() == 1 ? names.stream().findFirst() : Optional.empty();
    }

    boolean matchesTopic(String topic) {
        return pattern == null ? names.contains(topic) : pattern.matches(topic);
    }

    /// Names the topics in error messages.
    @Override
    public String toString() {
        return pattern == null ? formatTopics(names) : "the topics that match " + Wording.quote(pattern.pattern());
    }

    static String formatTopics(Collection<String> topics) {
        return (topics.size() == 1 ? "topic " : "topics ") + Wording.quote(String.join(", ", new TreeSet<>(topics)));
    }

    private static Set<String> parseNames(List<String> texts) {
        String text = String.join(",", texts);
        var names = new LinkedHashSet<String>();
        for (String name : text.isEmpty() ? new String[0] : text.split(",", -1)) {
            if (!name.strip().matches(NAME_SYNTAX)) {
                throw new IllegalArgumentException(
                        "expected topic names of letters, digits, '.', '_' and '-', separated by commas. For a regular expression, use kafka_topic_pattern");
            } else if (!names.add(name.strip())) {
                throw new IllegalArgumentException("expected each topic once");
            }
        }
        return Collections.unmodifiableSet(names);
    }

    /// RE2 matches in linear time.
    private static Pattern parsePattern(String text) {
        RegexLimits.checkPattern(text);
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("expected RE2 syntax, but found " + e.getDescription(), e);
        }
    }
}
