package io.millrace.jdbc;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The nesting structure of a column's type: an array, or DuckDB's `MAP` or `STRUCT`.
public sealed interface NestedType {
    /// A type that is not nested. `name` is the database's name for it.
    record Scalar(String name) implements NestedType {
        /// Returns whether its values are JSON documents.
        public boolean isJson() {
            return name.equalsIgnoreCase("json") || name.equals("jsonb");
        }

        /// Returns whether its values are bytes.
        public boolean isBinary() {
            return name.equals("BLOB") || name.equals("bytea");
        }
    }

    record ListOf(NestedType element) implements NestedType {}

    record MapOf(NestedType key, NestedType value) implements NestedType {}

    record Struct(SequencedMap<String, NestedType> members) implements NestedType {}

    /// Parses a type name as DuckDB's catalog writes it. For arrays, that is also PostgreSQL's syntax.
    static NestedType parse(String type) {
        if (type.endsWith("]") && type.contains("[")) {
            return new ListOf(parse(type.substring(0, type.lastIndexOf('['))));
        } else if (type.startsWith("MAP(")) {
            List<String> arguments = splitArguments(type);
            return new MapOf(parse(arguments.getFirst()), parse(arguments.getLast()));
        } else if (!type.startsWith("STRUCT(")) {
            return new Scalar(type);
        }
        var members = new LinkedHashMap<String, NestedType>();
        for (String member : splitArguments(type)) {
            Matcher parts = Pattern.compile("(?s)(?:\"((?:[^\"]|\"\")*+)\"|(\\S++)) (.*)")
                    .matcher(member);
            if (parts.matches()) {
                String name =
                        parts.group(1) == null ? parts.group(2) : parts.group(1).replace("\"\"", "\"");
                members.put(name, parse(parts.group(3)));
            }
        }
        return new Struct(members);
    }

    /// Replaces each nested `JSON` in the DuckDB type name `type` with `VARCHAR`.
    static String replaceJsonMembers(String type) {
        return type.replaceAll("\\bJSON(?=[,)\\[])", "VARCHAR");
    }

    /// Returns the comma-separated arguments within the outermost parentheses of `type`.
    private static List<String> splitArguments(String type) {
        var arguments = new ArrayList<String>();
        int start = type.indexOf('(') + 1;
        int depth = 0;
        char quote = 0;
        for (int index = start; index < type.length(); index++) {
            char character = type.charAt(index);
            if (quote != 0) {
                quote = character == quote ? 0 : quote;
            } else if (character == '"' || character == '\'') {
                quote = character;
            } else if (depth == 0 && (character == ',' || character == ')')) {
                arguments.add(type.substring(start, index).strip());
                start = index + 1;
            } else {
                depth += character == '(' ? 1 : character == ')' ? -1 : 0;
            }
        }
        return arguments;
    }
}
