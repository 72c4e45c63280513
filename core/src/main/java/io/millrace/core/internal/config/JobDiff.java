package io.millrace.core.internal.config;

import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.core.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Describes the differences between two definitions of a job.
public final class JobDiff {
    private final List<String> changes = new ArrayList<>();
    private final Job before;
    private final Job after;
    private final Job redactedBefore;
    private final Job redactedAfter;

    private JobDiff(Job before, Job after, UnaryOperator<Job> redactor) {
        this.before = before;
        this.after = after;
        redactedBefore = redactor.apply(before);
        redactedAfter = redactor.apply(after);
    }

    /// Returns a phrase for each difference, such as `max_error_number from '0' to '10'` or `WHERE`.
    ///
    /// @param redactor masks the secrets of a job. A changed secret is listed without its values.
    public static List<String> listChanges(Job before, Job after, UnaryOperator<Job> redactor) {
        return new JobDiff(before, after, redactor).collectChanges();
    }

    private List<String> collectChanges() {
        compareValues("the table", job -> List.of(job.table().toString()));
        compareValues("COLUMNS", Job::columns);
        compareClause("the assignments of COLUMNS", Job::computedColumns);
        compareValues("PARTITION", Job::partitions);
        compareValues("the write mode", job -> List.of(job.mode().name()));
        compareClause("ROUTE BY", Job::routeBy);
        compareClause("PRECEDING FILTER", Job::precedingFilter);
        compareClause("WHERE", Job::where);
        compareClause("DELETE ON", Job::deleteOn);
        compareSettings(Job::properties);
        compareValues("the source", job -> List.of(job.source().type()));
        compareSettings(job -> job.source().settings());
        compareValues("the format", job -> List.of(job.format().type()));
        compareSettings(job -> job.format().settings());
        compareClause("the content of the format's file", job -> job.format().fileContent());
        compareClause("COMMENT", Job::comment);
        return List.copyOf(changes);
    }

    private void compareClause(String name, Function<Job, @Nullable Object> getClause) {
        if (!Objects.equals(getClause.apply(before), getClause.apply(after))) {
            changes.add(name);
        }
    }

    private void compareSettings(Function<Job, Settings> getSettings) {
        var keys = new TreeSet<>(getSettings.apply(before).values().keySet());
        keys.addAll(getSettings.apply(after).values().keySet());
        keys.forEach(key -> compareValues(key, job -> getSettings.apply(job).getValues(key)));
    }

    private void compareValues(String name, Function<Job, List<String>> getValues) {
        if (!getValues.apply(before).equals(getValues.apply(after))) {
            String oldText = formatValues(getValues.apply(redactedBefore));
            String newText = formatValues(getValues.apply(redactedAfter));
            changes.add(oldText.equals(newText) ? name : "%s from %s to %s".formatted(name, oldText, newText));
        }
    }

    private static String formatValues(List<String> values) {
        return values.isEmpty() ? "none" : Wording.quote(String.join(", ", values));
    }
}
