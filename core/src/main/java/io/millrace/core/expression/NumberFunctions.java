package io.millrace.core.expression;

import static io.millrace.api.function.SqlFunction.declare;
import static io.millrace.api.function.ValueType.DECIMAL;
import static io.millrace.api.function.ValueType.INTEGER;

import io.millrace.api.function.FunctionArguments;
import io.millrace.api.function.FunctionDeclaration;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

final class NumberFunctions {
    /// No column type has more digits on either side of the decimal point.
    private static final int MAX_SCALE = 1000;

    static final List<FunctionDeclaration> ALL = List.of(
            declare(
                            "round(number[, places])",
                            "Rounds half away from zero to `places` decimal places. A negative `places` rounds to tens, hundreds and so on.")
                    .withParameters(DECIMAL, INTEGER)
                    .returning(DECIMAL, args -> roundNumber(args, RoundingMode.HALF_UP)),
            declare("truncate(number[, places])", "Truncates to `places` decimal places.")
                    .withParameters(DECIMAL, INTEGER)
                    .returning(DECIMAL, args -> roundNumber(args, RoundingMode.DOWN)),
            declare("floor(number)", "Rounds down.")
                    .withParameters(DECIMAL)
                    .returning(DECIMAL, args -> roundNumber(args, RoundingMode.FLOOR)),
            declare("ceil|ceiling(number)", "Rounds up.")
                    .withParameters(DECIMAL)
                    .returning(DECIMAL, args -> roundNumber(args, RoundingMode.CEILING)),
            declare("abs(number)", "The absolute value.")
                    .withParameters(DECIMAL)
                    .returning(DECIMAL, args -> args.getDecimal(0).abs()),
            new SpecialForm(
                    "mod(a, b)",
                    "`a % b`.",
                    (arguments, coercion) ->
                            OperatorCompiler.compileOperator(Operator.REMAINDER, arguments, coercion)));

    private NumberFunctions() {}

    private static BigDecimal roundNumber(FunctionArguments args, RoundingMode rounding) {
        int scale = args.getCount() > 1 ? Math.clamp(args.getLong(1), -MAX_SCALE, MAX_SCALE) : 0;
        return args.getDecimal(0).setScale(scale, rounding).setScale(Math.max(0, scale), RoundingMode.UNNECESSARY);
    }
}
