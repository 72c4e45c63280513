package io.millrace.core.expression;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ImmutableMap;
import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.SqlFunction;
import io.millrace.toolkit.Internal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The functions that expressions can call. To add a built-in one, declare it in the `ALL` list of its category.
@Internal
public final class FunctionRegistry {
    /// The built-in functions by category, in the order of `docs/functions.md`.
    public static final Map<String, List<? extends FunctionDeclaration>> GROUPS = ImmutableMap.of(
            "Conditionals", ConditionalFunctions.ALL,
            "Numbers", NumberFunctions.ALL,
            "Strings", StringFunctions.ALL,
            "Encodings", EncodingFunctions.ALL,
            "Regular expressions", RegexFunctions.ALL,
            "Dates and times", DateTimeFunctions.ALL,
            "JSON", JsonFunctions.ALL,
            "Message metadata", MessageFunctions.ALL);

    private static final Map<String, FunctionDeclaration> BUILT_INS = GROUPS.values().stream()
            .<FunctionDeclaration>flatMap(List::stream)
            .flatMap(function -> function.getNames().stream().map(name -> Map.entry(name, function)))
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));

    /// The names that the SQL parser does not read as an ordinary call.
    private static final Pattern KEYWORD = Pattern.compile(
            "and|between|case|cast|char|div|element_at|false|for|from|in|interval|is|like|not|null|on|or|true|when|where");

    /// The registry without plugins.
    public static final FunctionRegistry BUILT_IN = new FunctionRegistry(Map.of(), Map.of());

    private final Map<String, FunctionDeclaration> functionsByName = new HashMap<>(BUILT_INS);
    private final Map<String, String> conflictsByName;

    /// Creates a registry with the built-in functions and `pluginFunctions`, which have no reserved name.
    ///
    /// @param conflictsByName for each name that several plugins declare, the sentence that identifies them
    public FunctionRegistry(Map<String, SqlFunction> pluginFunctions, Map<String, String> conflictsByName) {
        functionsByName.putAll(pluginFunctions);
        this.conflictsByName = Map.copyOf(conflictsByName);
    }

    /// Returns whether the lowercase `name` is that of a built-in function or a keyword.
    public static boolean isReserved(String name) {
        return BUILT_INS.containsKey(name) || KEYWORD.matcher(name).matches();
    }

    /// Checks that the functions that a stored job calls still exist.
    ///
    /// @param quotedJobName the job's name as an identifier
    public void checkStoredCalls(String quotedJobName, Stream<Expression> expressions) {
        List<String> missingNames = expressions
                .flatMap(Expression::getCalledFunctionNames)
                .filter(name -> !functionsByName.containsKey(name))
                .distinct()
                .toList();
        if (!missingNames.isEmpty()) {
            String reason = missingNames.stream()
                    .map(name -> conflictsByName.getOrDefault(
                            name,
                            "The job calls the function %s, which no plugin of this process provides."
                                    .formatted(Wording.quote(name))))
                    .collect(joining(" "));
            throw new InvalidJobException(
                    ErrorCode.FUNCTION_NOT_FOUND,
                    reason,
                    Remediation.of(Remediation.Action.RESUME, "After a restart with its plugin", quotedJobName));
        }
    }

    FunctionDeclaration getFunction(String name) {
        FunctionDeclaration function = functionsByName.get(name);
        if (function != null) {
            return function;
        } else if (conflictsByName.containsKey(name)) {
            throw new InvalidJobException(conflictsByName.get(name));
        }
        String hint = name.matches(".*(bitmap|hll|percentile|quantile).*")
                ? "It returns a sketch type that only Doris and StarRocks support. Load the raw value instead."
                : Wording.formatSuggestion(name, new TreeSet<>(functionsByName.keySet()));
        throw new InvalidJobException("the function %s does not exist. %s"
                .formatted(Wording.quote(name), hint)
                .strip());
    }
}
