package io.millrace.source.jdbc;

import io.millrace.api.Option;
import io.millrace.api.source.Source;
import io.millrace.jdbc.CredentialOptions;
import io.millrace.jdbc.UrlFiles;
import java.util.List;

/// The source's options. Their names are those of DataX and DataWorks.
final class ReadOptions {
    static final Option<List<String>> URL = Option.list("url")
            .alias("jdbcUrl")
            .secret()
            .withNormalizer(CredentialOptions::toAbsoluteUrl)
            .namesFiles(UrlFiles::findPaths)
            .help(
                    "The JDBC URL, or one for each item of `table` or `querySql`. Space-separated URLs are tried in order.");
    static final Option<List<List<String>>> TABLE = Option.list("table")
            .map(items -> items.stream().map(TableRangeExpander::expand).toList())
            .orElse()
            .help("The table names, in SQL syntax. `t_[00-11]` expands to twelve tables.");
    static final Option<List<String>> COLUMN =
            Option.list("column").orElse("*").help("Columns, constants and expressions in SQL.");
    static final Option<String> WHERE =
            Option.text("where").map(ReadOptions::stripSemicolon).orElse("").help("A condition in the database's SQL.");
    static final Option<String> SPLIT_KEY = Option.text("splitPk")
            .map(String::strip)
            .orElse("")
            .help("An integer column by whose ranges a table is split among the workers.");
    static final Option<Long> SPLIT_FACTOR =
            Option.integer("splitFactor", 1, 1000).orElse("5").help("The number of key ranges per worker.");
    static final Option<List<String>> QUERY = Option.list("querySql")
            .map(queries -> queries.stream().map(ReadOptions::stripSemicolon).toList())
            .orElse()
            .help("The queries to read. If set, `table`, `column`, `where` and `splitPk` are ignored.");
    static final Option<List<String>> SESSION =
            Option.list("session").orElse().help("Statements that are run on each connection before it reads.");

    static final List<Option<?>> ALL = List.of(
            Source.DATASOURCE,
            URL,
            CredentialOptions.USER,
            CredentialOptions.PASSWORD,
            TABLE,
            COLUMN,
            WHERE,
            SPLIT_KEY,
            SPLIT_FACTOR,
            QUERY,
            SESSION);

    private ReadOptions() {}

    private static String stripSemicolon(String sql) {
        return sql.strip().replaceFirst("[;；]$", "");
    }
}
