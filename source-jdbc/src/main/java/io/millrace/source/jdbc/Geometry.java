package io.millrace.source.jdbc;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;

/// A spatial value: a spatial reference system id (SRID) and the well-known binary (WKB) of ISO 13249-3.
final class Geometry {
    private static final int POINT = 1;
    private static final int LINESTRING = 2;
    private static final int POLYGON = 3;
    private static final int COLLECTION = 7;
    private static final int POINT_BYTES = 21;
    private static final List<String> TYPE_NAMES = List.of(
            "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION");

    /// The dimension suffixes, indexed by a WKB type code divided by 1000.
    private static final List<String> DIMENSIONS = List.of("", " Z ", " M ", " ZM ");

    private final int srid;
    private final byte[] wkb;

    Geometry(int srid, byte[] wkb) {
        this.srid = srid;
        this.wkb = wkb;
    }

    static Geometry parseMySql(byte[] bytes) {
        byte[] wkb = Arrays.copyOfRange(bytes, Integer.BYTES, bytes.length);
        return new Geometry(
                ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(), wkb);
    }

    /// Parses PostgreSQL's `(x,y)`.
    static Geometry parsePoint(String text) {
        ByteBuffer wkb = ByteBuffer.allocate(POINT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        wkb.put((byte) 1).putInt(POINT);
        for (String coordinate : text.substring(1, text.length() - 1).split(",", 2)) {
            wkb.putDouble(Double.parseDouble(coordinate));
        }
        return new Geometry(0, wkb.array());
    }

    /// Encodes the value for `target`: as binary, as PostgreSQL's `(x,y)`, or otherwise as well-known text (WKT).
    byte[] encodeFor(Column target) {
        boolean isBinary = target.type() instanceof Type.Binary;
        if (isBinary && !SourceType.isSpatial(target.typeName())) {
            return wkb;
        }
        String text = formatWkt();
        if (isBinary) {
            if (text.matches(".*(NaN|Infinity|POINT EMPTY).*")) {
                throw new IllegalArgumentException("MySQL does not support empty points or non-finite coordinates");
            }
            return ByteBuffer.allocate(Integer.BYTES + wkb.length)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(srid)
                    .put(wkb)
                    .array();
        }
        boolean isPostgresPoint = target.typeName().equals("point");
        if (srid != 0 && (isPostgresPoint || target.typeName().equals("GEOMETRY"))) {
            throw new IllegalArgumentException("the column cannot store the value's SRID " + srid);
        }
        return (isPostgresPoint
                        ? text.replaceFirst("^POINT\\((\\S+) (\\S+)\\)$", "($1,$2)")
                        : (srid == 0 ? "" : "SRID=" + srid + ";") + text)
                .getBytes(US_ASCII);
    }

    private String formatWkt() {
        try {
            return formatWkt(ByteBuffer.wrap(wkb), true);
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            throw new IllegalArgumentException("the spatial value is malformed", e);
        }
    }

    private static String formatWkt(ByteBuffer input, boolean hasTypeName) {
        input.order(input.get() == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        int code = input.getInt();
        int type = code % 1000;
        String dimensions = DIMENSIONS.get(code / 1000);
        String name = TYPE_NAMES.get(type - 1) + dimensions;
        Supplier<String> vertex =
                () -> formatVertex(input, 2 + dimensions.strip().length());
        String body = switch (type) {
            // WKB has no element count for a point, so an empty point has NaN coordinates.
            case POINT -> ("(" + vertex.get() + ")").replaceFirst("^\\(NaN( NaN)+\\)$", " EMPTY");
            case LINESTRING -> formatList(input, vertex);
            case POLYGON -> formatList(input, () -> formatList(input, vertex));
            default -> formatList(input, () -> formatWkt(input, type == COLLECTION));
        };
        return hasTypeName ? name + body : body;
    }

    private static String formatList(ByteBuffer input, Supplier<String> element) {
        StringJoiner list = new StringJoiner(",", "(", ")").setEmptyValue(" EMPTY");
        for (int count = input.getInt(); count > 0; count--) {
            list.add(element.get());
        }
        return list.toString();
    }

    private static String formatVertex(ByteBuffer input, int coordinateCount) {
        var vertex = new StringJoiner(" ");
        for (int i = 0; i < coordinateCount; i++) {
            String text = Double.toString(input.getDouble());
            vertex.add(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text);
        }
        return vertex.toString();
    }
}
