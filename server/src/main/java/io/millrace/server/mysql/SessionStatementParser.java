package io.millrace.server.mysql;

import io.millrace.server.mysql.SessionStatement.Assignment;
import io.millrace.server.mysql.SessionStatement.SelectItem;
import java.util.ArrayList;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Recognizes the statements that the server answers itself.
final class SessionStatementParser {
    /// Longer statements are passed to the target without being tokenized.
    private static final int MAX_LENGTH = 16 << 10;

    private static final Pattern VARIABLE_PREFIX = Pattern.compile("^@@(session\\.|local\\.)?");
    /// DBeaver asks which of MySQL's system tables exist.
    private static final Pattern SYSTEM_TABLE_QUERY = Pattern.compile(
            "(?i)SELECT\\s+\\*\\s+FROM\\s+information_schema\\.TABLES\\s+t\\s+WHERE\\s+t\\.TABLE_SCHEMA\\s*=\\s*'information_schema'\\s+AND\\s+t\\.TABLE_NAME\\s*=\\s*'\\w+'\\s*");

    private final TokenCursor tokens;

    private SessionStatementParser(String sql) {
        tokens = new TokenCursor(sql);
    }

    /// Returns an empty `Optional` if `sql` is a statement for the target.
    static Optional<SessionStatement> parse(String sql) {
        if (sql.length() > MAX_LENGTH) {
            return Optional.empty();
        } else if (SYSTEM_TABLE_QUERY.matcher(sql).matches()) {
            return Optional.of(new SessionStatement.Constant(MetadataResults.NO_TABLES));
        }
        var parser = new SessionStatementParser(sql);
        return Optional.ofNullable(parser.parseStatement()).filter(_ -> parser.tokens.isMatched());
    }

    private @Nullable SessionStatement parseStatement() {
        String keyword = tokens.readToken().toUpperCase(Locale.ROOT);
        return switch (keyword) {
            case "SELECT" -> parseSelect();
            case "SET" -> parseSet();
            case "SHOW" -> parseShow();
            case "USE" -> new SessionStatement.Use(tokens.readName());
            case "BEGIN", "START" -> {
                tokens.require(tokens.skipAny("TRANSACTION", "WORK") || keyword.equals("BEGIN"));
                var _ = tokens.skipAny("READ WRITE");
                yield new SessionStatement.Begin();
            }
            case "COMMIT", "END", "ROLLBACK", "ABORT" -> {
                var _ = tokens.skipAny("TRANSACTION", "WORK");
                yield new SessionStatement.EndTransaction(keyword.equals("COMMIT") || keyword.equals("END"));
            }
            case "KILL" -> {
                boolean isQueryOnly = !tokens.skipAny("CONNECTION") && tokens.skipAny("QUERY");
                yield new SessionStatement.Kill(tokens.readCount(), isQueryOnly);
            }
            default -> null;
        };
    }

    private SessionStatement parseSelect() {
        var items = new ArrayList<SelectItem>();
        do {
            SelectItem item = parseSelectItem();
            boolean hasAlias = tokens.skipAny("AS")
                    || (tokens.hasNext() && !tokens.peekToken().matches("(?i),|FROM|LIMIT"));
            items.add(hasAlias ? new SelectItem(tokens.readName(), item.kind(), item.value()) : item);
        } while (tokens.skipAny(","));
        var _ = tokens.skipAny("FROM DUAL");
        return new SessionStatement.Select(items, tokens.skipAny("LIMIT") && tokens.readCount() == 0);
    }

    private SelectItem parseSelectItem() {
        int start = tokens.getIndex();
        SelectItem.Kind kind = SelectItem.Kind.LITERAL;
        Object value = null;
        if (tokens.isAtString()) {
            String text = tokens.readName();
            // Two strings are concatenated, not a value and its alias.
            tokens.require(!tokens.isAtString());
            return new SelectItem(text, kind, text);
        } else if (tokens.skipAny("DATABASE ( )", "SCHEMA ( )")) {
            kind = SelectItem.Kind.DATABASE;
        } else if (tokens.skipAny("USER ( )", "CURRENT_USER ( )", "SESSION_USER ( )")) {
            kind = SelectItem.Kind.USER;
        } else if (tokens.skipAny("CONNECTION_ID ( )")) {
            kind = SelectItem.Kind.CONNECTION_ID;
        } else if (tokens.skipAny("@@warning_count", "@@session.warning_count")) {
            kind = SelectItem.Kind.WARNING_COUNT;
        } else if (tokens.skipAny("VERSION ( )", "OB_VERSION ( )")) {
            value = SessionVariables.VERSION;
        } else if (tokens.peekToken().startsWith("@@")) {
            kind = SelectItem.Kind.VARIABLE;
            value = toVariableName(tokens.readToken().replaceFirst("(?i)^@@global\\.", "@@"));
        } else if (!tokens.skipAny("NULL")) {
            value = (long) tokens.readCount();
        }
        return new SelectItem(tokens.getTextSince(start), kind, value);
    }

    private SessionStatement parseSet() {
        var assignments = new ArrayList<Assignment>();
        do {
            var _ = tokens.skipAny("SESSION", "LOCAL");
            if (tokens.skipAny("NAMES", "CHARACTER SET", "CHARSET")) {
                assignments.add(new Assignment("character_set_client", tokens.readName()));
                if (tokens.skipAny("COLLATE")) {
                    assignments.add(new Assignment("collation_connection", tokens.readName()));
                }
            } else if (tokens.skipAny("TRANSACTION ISOLATION LEVEL")) {
                assignments.add(
                        new Assignment("transaction_isolation", parseValue().replaceAll("\\s+", "-")));
            } else if (tokens.skipAny("TRANSACTION READ ONLY")) {
                assignments.add(new Assignment("transaction_read_only", "1"));
            } else if (!tokens.skipAny("TRANSACTION READ WRITE")) {
                String variable = toVariableName(tokens.readToken());
                tokens.require(tokens.skipAny("=", ":="));
                assignments.add(new Assignment(variable, parseValue()));
            }
        } while (tokens.skipAny(","));
        return new SessionStatement.SetVariables(assignments);
    }

    /// Reads up to a comma outside parentheses.
    private String parseValue() {
        int start = tokens.getIndex();
        if (tokens.isAtString()) {
            return tokens.readName();
        }
        for (int depth = 0;
                tokens.hasNext() && (depth > 0 || !tokens.peekToken().equals(",")); ) {
            depth += switch (tokens.readToken()) {
                case "(" -> 1;
                case ")" -> -1;
                default -> 0;
            };
        }
        tokens.require(tokens.getIndex() > start);
        return tokens.getTextSince(start);
    }

    private String toVariableName(String token) {
        String name = VARIABLE_PREFIX.matcher(token.toLowerCase(Locale.ROOT)).replaceFirst("");
        tokens.require(SessionVariables.isVariable(name));
        return name;
    }

    private @Nullable SessionStatement parseShow() {
        var _ = tokens.skipAny("GLOBAL", "SESSION", "STORAGE");
        boolean isFull = tokens.skipAny("FULL");
        String subject =
                tokens.skipAny("CHARACTER SET") ? "CHARSET" : tokens.readToken().toUpperCase(Locale.ROOT);
        return switch (subject) {
            case "WARNINGS", "ERRORS" ->
                new SessionStatement.ShowWarnings(
                        subject.equals("ERRORS"), tokens.skipAny("LIMIT") ? tokens.readCount() : Integer.MAX_VALUE);
            case "VARIABLES" -> new SessionStatement.ShowVariables(parsePattern());
            case "DATABASES", "SCHEMAS" -> new SessionStatement.ShowDatabases(parsePattern());
            case "TABLES" ->
                new SessionStatement.ShowTables(
                        tokens.skipAny("FROM", "IN") ? tokens.readName() : null, isFull, parsePattern());
            case "CHARSET" -> new SessionStatement.Constant(MetadataResults.CHARACTER_SETS);
            case "COLLATION" -> new SessionStatement.Constant(MetadataResults.COLLATIONS);
            case "ENGINES" -> new SessionStatement.Constant(MetadataResults.ENGINES);
            case "PLUGINS" -> new SessionStatement.Constant(MetadataResults.PLUGINS);
            case "STATUS" -> {
                var _ = parsePattern();
                yield new SessionStatement.Constant(MetadataResults.STATUS);
            }
            default -> null;
        };
    }

    private String parsePattern() {
        return tokens.skipAny("LIKE") ? tokens.readName() : "%";
    }
}
