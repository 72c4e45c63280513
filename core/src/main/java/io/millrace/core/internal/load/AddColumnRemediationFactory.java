package io.millrace.core.internal.load;

import static java.util.stream.Collectors.joining;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableAlterer;
import io.millrace.api.sink.TableName;
import io.millrace.core.job.Job;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/// Creates the remediation for fields that have no column in the table of `job`.
public record AddColumnRemediationFactory(Job job, Sink sink, TableName table) {
    /// Returns a remediation that adds `missingColumns` and then runs `nextStatements`. If the sink cannot generate
    /// `ADD COLUMN`, the purpose names the columns that the user must add.
    public Remediation createRemediation(
            String purpose, Collection<ColumnDefinition> missingColumns, List<String> nextStatements) {
        var statements = new ArrayList<String>();
        String precondition = "";
        if (sink instanceof TableAlterer alterer) {
            missingColumns.forEach(column -> statements.add(alterer.generateAddColumn(table, column)));
        } else if (!missingColumns.isEmpty()) {
            precondition = missingColumns.stream()
                    .map(column -> Wording.quote(column.name()))
                    .collect(joining(", ", " after adding ", " to the table"));
        }
        statements.addAll(nextStatements);
        return new Remediation(
                Remediation.Action.RUN_STATEMENTS,
                purpose + precondition,
                Job.quoteName(job.name()),
                String.join("; ", statements));
    }
}
