package com.example.sink;

import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Plugin;
import io.millrace.api.sink.Sink;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.regex.Pattern;

public final class MvStorePlugin implements Plugin {
    static final Option<Pattern> PATTERN = Option.text("pattern")
            .map(regex -> Pattern.compile(regex, Pattern.DOTALL))
            .orElse(".*")
            .help("The regular expression that every text value must match.");
    static final Factory<Sink> MVSTORE =
            new Factory<>(Sink.class, "mvstore", List.of(Sink.URL, PATTERN), MvStorePlugin::createSink);

    @Override
    public List<Factory<?>> factories() {
        return List.of(MVSTORE);
    }

    /// The URL declares the tables and their columns, as in `mvstore:shop.db?orders=id,item&people=id,name`.
    private static Sink createSink(Context context) {
        String[] url = context.settings().get(Sink.URL).split("[:?]", 3);
        if (url.length < 3 || !url[2].matches("\\w+=[\\w,]+(&\\w+=[\\w,]+)*")) {
            throw new InvalidJobException("The URL must have the form mvstore:FILE?TABLE=KEY,COLUMN&TABLE=KEY,COLUMN.");
        }
        var tables = new HashMap<String, String[]>();
        for (String declaration : url[2].split("&", -1)) {
            String[] parts = declaration.split("=", 2);
            tables.put(parts[0], parts[1].split(",", -1));
        }
        Path file = Path.of(url[1]);
        context.files().checkPath(file);
        return new MvStoreSink(file, tables, context.settings().get(PATTERN));
    }
}
