package io.millrace.server;

import com.google.common.io.Resources;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/// A file of the console. Only the files in [#ALL] are served, so a request cannot read other class path resources.
record StaticResource(String name, String contentType) {
    private static final String INDEX_PAGE = "index.html";
    private static final List<String> MODULE_NAMES = List.of(
            "actions",
            "alter",
            "api",
            "confirmation",
            "create",
            "definition",
            "dom",
            "editor",
            "format",
            "job",
            "jobs",
            "list",
            "main",
            "note",
            "plot",
            "poller",
            "preview",
            "rejects",
            "splits",
            "tables",
            "topic");

    static final List<StaticResource> ALL = Stream.concat(
                    Stream.of(
                            new StaticResource(INDEX_PAGE, "text/html"),
                            new StaticResource("style.css", "text/css"),
                            new StaticResource("icon.svg", "image/svg+xml")),
                    MODULE_NAMES.stream().map(name -> new StaticResource(name + ".js", "text/javascript")))
            .toList();

    String getUrlPath() {
        return name.equals(INDEX_PAGE) ? "/" : "/" + name;
    }

    void sendContent(Context context) throws IOException {
        context.contentType(contentType + "; charset=utf-8")
                .result(Resources.toByteArray(Resources.getResource(StaticResource.class, "console/" + name)));
    }
}
