package io.millrace.core.expression;

import static io.millrace.api.function.SqlFunction.declare;
import static io.millrace.api.function.ValueType.BOOLEAN;
import static io.millrace.api.function.ValueType.INTEGER;
import static io.millrace.api.function.ValueType.TEXT;
import static java.util.Objects.requireNonNullElse;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.millrace.api.InvalidJobException;
import io.millrace.api.function.FunctionArguments;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.ParameterType;
import io.millrace.toolkit.RegexLimits;
import java.util.List;

/// Regular expression functions. They use RE2, which matches in linear time.
final class RegexFunctions {
    private static final ArgumentBinder PATTERN = RegexFunctions::bindPattern;

    static final List<FunctionDeclaration> ALL = List.of(
            declare(
                            "regexp|regexp_like|rlike(text, pattern)",
                            "Whether `pattern` matches anywhere in `text`. Also `text [NOT] REGEXP pattern`.")
                    .withParameters(TEXT, PATTERN)
                    .returning(
                            BOOLEAN, args -> Predicates.of(createMatcher(args).find())),
            declare(
                            "regexp_extract(text, pattern, group)",
                            "A capture group of the first match, or the entire match for group 0. An empty string if there is no match.")
                    .withParameters(TEXT, PATTERN, INTEGER)
                    .returning(TEXT, args -> {
                        Matcher match = createMatcher(args);
                        return match.find() ? getGroup(match, StringFunctions.getClampedInt(args, 2)) : "";
                    }),
            declare(
                            "regexp_replace(text, pattern, new)",
                            "Replaces each match with `new`, in which `'\\\\1'` refers to the first capture group.")
                    .withParameters(TEXT, PATTERN, TEXT)
                    .returning(TEXT, RegexFunctions::replaceMatches));

    private RegexFunctions() {}

    /// The pattern must be a constant, because compiling patterns from the data could use unbounded memory.
    private static CompiledExpression bindPattern(CompiledExpression argument, TypeCoercion coercion) {
        if (!argument.isConstant()) {
            throw new InvalidJobException("a regular expression must be a constant.");
        }
        ParameterType type = ParameterType.parsedWith(text -> {
            RegexLimits.checkPattern(text);
            try {
                return Pattern.compile(text);
            } catch (PatternSyntaxException e) {
                throw new IllegalArgumentException("expected RE2 syntax, but found " + e.getDescription(), e);
            }
        });
        return FunctionCompiler.bindArgument(type, argument, coercion);
    }

    private static Matcher createMatcher(FunctionArguments args) {
        return args.get(1, Pattern.class).matcher(args.getString(0));
    }

    private static String getGroup(Matcher match, int group) {
        return group < 0 || group > match.groupCount() ? "" : requireNonNullElse(match.group(group), "");
    }

    private static String replaceMatches(FunctionArguments args) {
        String text = args.getString(0);
        String replacement = args.getString(2);
        var out = new StringBuilder();
        int end = 0;
        for (Matcher match = createMatcher(args); match.find(); end = match.end()) {
            out.append(text, end, match.start());
            for (int index = 0; index < replacement.length(); index++) {
                boolean isEscaped = replacement.charAt(index) == '\\' && index + 1 < replacement.length();
                char next = replacement.charAt(isEscaped ? ++index : index);
                out.append(
                        isEscaped && next >= '0' && next <= '9' ? getGroup(match, next - '0') : String.valueOf(next));
                StringFunctions.checkLength(out.length());
            }
        }
        return out.append(text, end, text.length()).toString();
    }
}
