package com.example.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Factory;
import io.millrace.api.format.Format;
import io.millrace.testkit.FormatContract;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

final class FormFormatTest extends FormatContract {
    @Override
    protected Factory<Format> factory() {
        return ExamplePlugin.FORM;
    }

    @Override
    protected byte[] row(String id, @Nullable String name, @Nullable String note) {
        return ("id=" + id + encodePair("name", name) + encodePair("note", note) + "\n").getBytes(UTF_8);
    }

    @Override
    protected byte[] badRow() {
        return "id=100%\n".getBytes(UTF_8);
    }

    private static String encodePair(String name, @Nullable String value) {
        return value == null ? "" : "&" + name + "=" + URLEncoder.encode(value, UTF_8);
    }
}
