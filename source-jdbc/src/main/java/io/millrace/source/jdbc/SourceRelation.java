package io.millrace.source.jdbc;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import java.util.LinkedHashMap;
import java.util.List;

/// One table or one query of a job. Its splits are `name#0`, `name#1` and so on.
///
/// @param urls alternative URLs of its database, in order of preference
/// @param text the table's name or the query, in SQL
record SourceRelation(String name, List<String> urls, String text, boolean isQuery) {
    /// Returns the tables or queries that `settings` specify, in order.
    static List<SourceRelation> listTargets(Settings settings) {
        List<String> queries = settings.get(ReadOptions.QUERY);
        boolean isQuery = !queries.isEmpty();
        List<List<String>> items = isQuery ? queries.stream().map(List::of).toList() : settings.get(ReadOptions.TABLE);
        List<String> urls = settings.find(ReadOptions.URL).orElse(List.of());
        if (urls.isEmpty() || items.isEmpty()) {
            throw new InvalidJobException(
                    urls.isEmpty()
                            ? "The source has no database. Set url or %s.".formatted(Source.DATASOURCE.name())
                            : "The source has no table or query. Set table or querySql.");
        } else if (urls.size() > 1 && urls.size() != items.size()) {
            throw new InvalidJobException(
                    "url has %d items, but table or querySql has %d. Specify one URL for each item, or a single URL."
                            .formatted(urls.size(), items.size()));
        }
        var targets = new LinkedHashMap<String, SourceRelation>();
        for (int i = 0; i < items.size(); i++) {
            List<String> failoverUrls =
                    List.of(urls.get(urls.size() == 1 ? 0 : i).strip().split("\\s+(?=jdbc:)", -1));
            for (String text : items.get(i)) {
                String name = isQuery ? "query " + (i + 1) : urls.size() == 1 ? text : (i + 1) + ":" + text;
                if (targets.put(name, new SourceRelation(name, failoverUrls, text, isQuery)) != null) {
                    throw new InvalidJobException(
                            "The option table lists %s twice, so its rows would be loaded twice. Remove the duplicate."
                                    .formatted(Wording.quote(text)));
                }
            }
        }
        return List.copyOf(targets.values());
    }

    /// Returns the name of the target that `split` belongs to.
    static String parseName(Split split) {
        return split.id().substring(0, Math.max(0, split.id().lastIndexOf('#')));
    }

    /// Returns the index of `split` within its target.
    static int parseIndex(Split split) {
        return Integer.parseInt(split.id().substring(split.id().lastIndexOf('#') + 1));
    }

    Split getSplit(int index) {
        return new Split(name + "#" + index);
    }
}
