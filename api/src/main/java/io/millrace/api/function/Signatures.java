package io.millrace.api.function;

import io.millrace.api.Wording;
import java.util.regex.Pattern;

/// The syntax of [FunctionDeclaration#signature].
final class Signatures {
    private static final Pattern PARAMETER_NAME = Pattern.compile("\\w+");
    private static final Pattern SYNTAX = Pattern.compile(
            "[A-Za-z_]\\w*(\\|[A-Za-z_]\\w*)*\\((\\[?\\w+((, ?|\\[, ?| ?, ?\\[)\\w+)*(, ?\\.\\.\\.)?]*)?\\)");

    private Signatures() {}

    static void checkSyntax(String signature) {
        if (!SYNTAX.matcher(signature).matches()) {
            throw new IllegalArgumentException(
                    "The function signature %s is invalid. Write it like name(a, b), name|alias(a[, b]) or name(a, ...)."
                            .formatted(Wording.quote(signature)));
        }
    }

    static long countParameters(String signature) {
        return PARAMETER_NAME
                .matcher(signature.substring(signature.indexOf('(')))
                .results()
                .count();
    }

    static long countRequiredParameters(String signature) {
        int optionalIndex = signature.indexOf('[');
        return countParameters(optionalIndex < 0 ? signature : signature.substring(0, optionalIndex));
    }
}
