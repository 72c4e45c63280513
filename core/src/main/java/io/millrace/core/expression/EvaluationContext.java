package io.millrace.core.expression;

import io.millrace.api.source.MessageMetadata;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.toolkit.Internal;
import org.jspecify.annotations.Nullable;

/// The state that expressions need in addition to a row's values.
@Internal
public interface EvaluationContext {
    FunctionRegistry getFunctions();

    ValueFormatOptions getValueFormatOptions();

    /// Returns the metadata of the message that contains the current row.
    MessageMetadata getMessageMetadata();

    /// Returns the text of a field of the current row's change event, or `null` if it is null or absent.
    default @Nullable String findEnvelopeField(String path) {
        return null;
    }

    /// Returns whether any field of the current row has a typed value.
    default boolean hasTypedValues() {
        return false;
    }

    /// Records a failed cast, and returns whether the job's mode allows its result to be NULL.
    boolean tryCoerceToNull();
}
