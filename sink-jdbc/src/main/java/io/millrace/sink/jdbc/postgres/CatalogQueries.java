package io.millrace.sink.jdbc.postgres;

/// The queries that read the catalog for many tables at once.
final class CatalogQueries {
    private static final String ACTION =
            "CASE %s WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' ELSE '' END";

    /// Lists all foreign keys for [io.millrace.sink.jdbc.dialect.ForeignKey#readColumn]. One of a partition is also
    /// listed for the root of its partition tree.
    static final String FOREIGN_KEYS = """
                SELECT k.oid, child_schema.nspname, child.relname,
                    (SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = conkey[part]),
                    parent_schema.nspname, parent.relname,
                    (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = confkey[part]), %s, %s
                FROM pg_constraint k, generate_subscripts(conkey, 1) part,
                    LATERAL (SELECT relname, relnamespace FROM pg_class
                        WHERE oid = ANY (ARRAY[conrelid, pg_partition_root(conrelid)]) OFFSET 0) child,
                    LATERAL (SELECT nspname FROM pg_namespace WHERE oid = child.relnamespace OFFSET 0) child_schema,
                    LATERAL (SELECT relname, relnamespace FROM pg_class
                        WHERE oid = ANY (ARRAY[confrelid, pg_partition_root(confrelid)]) OFFSET 0) parent,
                    LATERAL (SELECT nspname FROM pg_namespace WHERE oid = parent.relnamespace OFFSET 0) parent_schema
                WHERE contype = 'f' ORDER BY part""".formatted(ACTION.formatted("confdeltype"), ACTION.formatted("confupdtype"));

    /// Lists by oid a hash of everything that [PostgresCatalog#describeTable] reads. It omits the tables that have
    /// descendants or domains, whose descriptions depend on other objects.
    static final String FINGERPRINTS = """
            SELECT c.oid::text, encode(sha256(textsend(concat_ws(' ',
                (SELECT nspname FROM pg_namespace WHERE oid = relnamespace), relname, relkind, relpersistence,
                ARRAY(SELECT concat(a, format_type(atttypid, atttypmod)) FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
                ARRAY(SELECT concat(adnum, adbin) FROM pg_attrdef WHERE adrelid = c.oid ORDER BY adnum),
                ARRAY(SELECT i::text FROM pg_index i WHERE indrelid = c.oid ORDER BY indexrelid),
                ARRAY(SELECT tgtype FROM pg_trigger WHERE tgrelid = c.oid ORDER BY tgname)))), 'hex')
            FROM pg_class c WHERE oid = ANY (string_to_array(?, ',')::oid[]) AND NOT relhassubclass AND NOT EXISTS (
                SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0
                    AND (SELECT typtype FROM pg_type WHERE oid = atttypid) = 'd' OFFSET 0)""";

    private CatalogQueries() {}
}
