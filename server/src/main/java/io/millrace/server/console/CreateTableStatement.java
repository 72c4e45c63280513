package io.millrace.server.console;

import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.sql.Statement;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A pass-through `CREATE TABLE` with a column list.
///
/// @param tableName the name without its schema and its quotes
/// @param definition the text from the qualified name on
record CreateTableStatement(String tableName, String definition) {
    private static final String IDENTIFIER = "(?:\"(?:[^\"]++|\"\")++\"|`(?:[^`]++|``)++`|[\\p{L}\\p{N}_$]++)";
    private static final Pattern CREATE_TABLE = Pattern.compile(
            "(?is)CREATE\\s+TABLE\\s+(?:IF\\s+NOT\\s+EXISTS\\s+)?(?<definition>(?:%1$s\\.){0,2}(?<name>%1$s)\\s*\\(.*)"
                    .formatted(IDENTIFIER));

    /// Returns an empty `Optional` for any other statement.
    static Optional<CreateTableStatement> parse(Statement statement) {
        return statement instanceof Statement.PassThrough(String sql)
                ? Optional.of(CREATE_TABLE.matcher(sql))
                        .filter(Matcher::matches)
                        .map(match -> new CreateTableStatement(
                                unquoteIdentifier(match.group("name")), match.group("definition")))
                : Optional.empty();
    }

    /// Pass-through statements run on the target, so they create no table in a job's datasource.
    boolean createsTableOf(Job job) {
        return tableName.equalsIgnoreCase(job.table().name())
                && job.properties().find(JobOptions.DATASOURCE).orElse("").isEmpty();
    }

    private static String unquoteIdentifier(String identifier) {
        String quote = identifier.substring(0, 1);
        return "\"`".contains(quote)
                ? identifier.substring(1, identifier.length() - 1).replace(quote + quote, quote)
                : identifier;
    }
}
