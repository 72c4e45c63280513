package io.millrace.api.format;

import io.millrace.api.Settings;
import io.millrace.api.sink.Column;
import java.util.List;
import java.util.Optional;

/// A format detector. It is an optional capability of a [Format], and detects the format's settings from the data.
public interface Guesser {
    /// Detects the settings that decode `input`, or returns an empty `Optional` if it is in another format. It is
    /// called on a format that was created from `userSettings`. The result must be valid for the entire file.
    ///
    /// @param columns the loadable columns. If the table does not exist yet, the list is empty and the column names
    ///     are derived from the data.
    /// @param userSettings the settings that the user specified, under their canonical names
    /// @throws io.millrace.api.InvalidJobException if the data is ambiguous; a remediation names the option to set
    Optional<DetectedFormat> guess(DetectionInput input, List<Column> columns, Settings userSettings);

    /// Returns whether the format distinguishes numbers from strings, so that a numeric string is inferred as text.
    default boolean hasTypedNumbers() {
        return false;
    }

    /// The result of a detection.
    ///
    /// @param settings the detected settings, including those that the user specified
    /// @param columns the names of the input's columns, in field order
    /// @param suggestsDecimalCommas whether the dialect is typical of locales that use decimal commas
    /// @param headerFields the fields of a message that is a header rather than a row, or an empty list
    /// @param unmappedFields the names of the fields that match no column
    /// @param warnings messages for the user, such as that a line above the header is skipped
    record DetectedFormat(
            Settings settings,
            List<String> columns,
            boolean suggestsDecimalCommas,
            List<String> headerFields,
            List<String> unmappedFields,
            List<DetectionWarning> warnings) {
        public DetectedFormat(
                Settings settings,
                List<String> columns,
                boolean suggestsDecimalCommas,
                List<DetectionWarning> warnings) {
            this(settings, columns, suggestsDecimalCommas, List.of(), List.of(), warnings);
        }

        public DetectedFormat {
            columns = List.copyOf(columns);
            headerFields = List.copyOf(headerFields);
            unmappedFields = List.copyOf(unmappedFields);
            warnings = List.copyOf(warnings);
        }
    }
}
