package io.millrace.spring;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.sink.TableName;
import io.millrace.core.expression.Expression;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import io.millrace.sql.Expressions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Converts bound properties to job definitions.
final class JobPropertiesMapper {
    private static final Pattern ASSIGNMENT = Pattern.compile("\\s*(`[^`]+`|[^\\s=`]+)\\s*=(.*)", Pattern.DOTALL);
    /// Spring flattens a list in a map to keys with an index.
    private static final Pattern LIST_ELEMENT = Pattern.compile("(.+)\\.(\\d{1,9})");

    private JobPropertiesMapper() {}

    static Job toJob(String name, JobProperties job) {
        String sourceType = job.source().type();
        if (sourceType == null) {
            throw new InvalidJobException("source.type is missing. Set it to the name of a source, such as kafka.");
        }
        if (job.columns().stream().anyMatch(ASSIGNMENT.asMatchPredicate())) {
            throw new InvalidJobException("columns has an assignment. Move it to computed-columns.");
        }
        return Job.builder(name, new TableName(job.schema(), job.table()))
                .routeBy(parseClause("route-by", job.routeBy()))
                .columns(job.columns())
                .computedColumns(job.computedColumns().stream()
                        .map(JobPropertiesMapper::parseAssignment)
                        .toList())
                .partitions(job.partitions())
                .mode(job.mode())
                .precedingFilter(parseClause("preceding-filter", job.precedingFilter()))
                .where(parseClause("where", job.where()))
                .deleteOn(parseClause("delete-on", job.deleteOn()))
                .properties(toSettings(job.properties()))
                .source(new PluginConfig(sourceType, toSettings(job.source().options())))
                .format(new PluginConfig(
                        requireNonNullElse(job.format().type(), "csv"),
                        toSettings(job.format().options())))
                .comment(job.comment())
                .build();
    }

    /// Returns `entries` with one key for each property. `MILLRACE_JOBS_LOADORDERS_WHERE` overrides a property of the
    /// job `load_orders`, but Spring also binds all its properties to `loadorders`, which would load each row
    /// twice.
    static <T> Map<String, T> removeRelaxedDuplicates(Map<String, T> entries) {
        var keysByUniformKey = new LinkedHashMap<String, String>();
        for (String key : entries.keySet()) {
            String uniformKey = key.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
            keysByUniformKey.merge(uniformKey, key, (first, second) -> {
                if (!first.equals(uniformKey) && !second.equals(uniformKey)) {
                    throw new InvalidJobException("Spring does not distinguish the keys %s and %s. Use one spelling."
                            .formatted(Wording.quote(first), Wording.quote(second)));
                }
                return first.equals(uniformKey) ? second : first;
            });
        }
        var distinctEntries = new LinkedHashMap<>(entries);
        distinctEntries.keySet().retainAll(keysByUniformKey.values());
        return distinctEntries;
    }

    private static Settings toSettings(Map<String, String> options) {
        Map<String, String> distinctOptions = removeRelaxedDuplicates(options);
        var values = new HashMap<String, List<String>>();
        var elementsByKey = new HashMap<String, TreeMap<Integer, String>>();
        distinctOptions.forEach((key, value) -> {
            Matcher element = LIST_ELEMENT.matcher(key);
            if (element.matches()) {
                elementsByKey
                        .computeIfAbsent(element.group(1), _ -> new TreeMap<>())
                        .put(Integer.valueOf(element.group(2)), value);
            } else {
                values.put(key, List.of(value));
            }
        });
        elementsByKey.forEach((key, elements) -> {
            if (values.put(key, List.copyOf(elements.values())) != null) {
                throw new InvalidJobException(
                        "The option %s is specified both as a list and as one value. Use one form."
                                .formatted(Wording.quote(key)));
            }
        });
        return new Settings(values);
    }

    private static ComputedColumn parseAssignment(String text) {
        Matcher assignment = ASSIGNMENT.matcher(text);
        if (!assignment.matches()) {
            throw new InvalidJobException(
                    "computed-columns: %s is not an assignment. Write each one as a list element: - name = expression"
                            .formatted(Wording.quote(text)));
        }
        return new ComputedColumn(
                assignment.group(1).replace("`", ""), parseExpression("computed-columns", assignment.group(2)));
    }

    /// An empty value lets a profile remove a clause.
    private static @Nullable Expression parseClause(String key, @Nullable String text) {
        return text == null || text.isBlank() ? null : parseExpression(key, text);
    }

    private static Expression parseExpression(String key, String text) {
        try {
            return Expressions.parse(text);
        } catch (InvalidJobException e) {
            throw new InvalidJobException(e.getErrorCode(), key + ": " + e.getReason());
        }
    }
}
