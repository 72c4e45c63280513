package com.example.plugin;

import io.millrace.api.function.FunctionArguments;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import java.util.Locale;

public final class IbanFunctions {
    public static final SqlFunction MASK_IBAN = SqlFunction.declare(
                    "mask_iban(iban[, count])", "`iban` with only its country and its last `count` characters.")
            .withParameters(ValueType.TEXT, ValueType.INTEGER)
            .returning(ValueType.TEXT, IbanFunctions::maskIban);

    private IbanFunctions() {}

    private static String maskIban(FunctionArguments arguments) {
        String iban = arguments.getString(0).replace(" ", "").toUpperCase(Locale.ROOT);
        if (!iban.matches("[A-Z]{2}\\d{2}[A-Z0-9]{11,30}")) {
            throw new IllegalArgumentException("The value is not an IBAN");
        }
        long visibleCount = arguments.getCount() > 1 ? arguments.getLong(1) : 4;
        int maskEnd = iban.length() - Math.clamp(visibleCount, 0, iban.length() - 2);
        return iban.substring(0, 2) + "*".repeat(maskEnd - 2) + iban.substring(maskEnd);
    }
}
