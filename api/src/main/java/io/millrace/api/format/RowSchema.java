package io.millrace.api.format;

import io.millrace.api.data.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The schema that a message was written with, in terms of column types.
///
/// @param name the schema's name for users, such as `shop.Order`
/// @param fields the top-level fields, in order. A nested value has the type [Type.Json]
public record RowSchema(String name, List<Field> fields) {
    public RowSchema {
        fields = List.copyOf(fields);
    }

    /// A top-level field.
    ///
    /// @param type the narrowest type of a column that holds every value of the field
    /// @param logicalType the name of its type in Avro, Kafka Connect or Debezium, or an empty string
    /// @param element describes the elements if the field is an array
    /// @param hasDefault whether the schema declares a default that is not null
    /// @param item describes the values if the field is a map, or a list whose column is JSON and not an array
    public record Field(
            String name,
            Type type,
            boolean isNullable,
            String logicalType,
            @Nullable Field element,
            boolean hasDefault,
            @Nullable Field item) {
        public Field(
                String name,
                Type type,
                boolean isNullable,
                String logicalType,
                @Nullable Field element,
                boolean hasDefault) {
            this(name, type, isNullable, logicalType, element, hasDefault, null);
        }

        public Field(String name, Type type, boolean isNullable) {
            this(name, type, isNullable, "", null, false);
        }

        /// Returns whether the values are the text of UUIDs.
        public boolean isUuid() {
            return logicalType.equals("uuid") || logicalType.equals("io.debezium.data.Uuid");
        }

        /// Returns whether the values are the text of intervals.
        public boolean isInterval() {
            return logicalType.equals("duration")
                    || (logicalType.startsWith("io.debezium.time.")
                            && (logicalType.endsWith("Duration") || logicalType.endsWith("Interval")));
        }

        /// Returns a copy with `newType`.
        public Field withType(Type newType) {
            return new Field(name, newType, isNullable, logicalType, element, hasDefault, item);
        }

        /// Returns a copy with `newItem`.
        public Field withItem(@Nullable Field newItem) {
            return new Field(name, type, isNullable, logicalType, element, hasDefault, newItem);
        }
    }
}
