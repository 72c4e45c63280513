package io.millrace.jdbc;

import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.internal.SecretRedactor;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The options that specify credentials separately from a database's URL.
public final class CredentialOptions {
    public static final Option<String> USER =
            Option.text("user").alias("username").help("The user name, unless the URL contains one.");
    public static final Option<String> PASSWORD =
            Option.text("password").secret().help("The password, unless the URL contains one.");

    private static final Pattern RELATIVE_FILE =
            Pattern.compile("(jdbc:(?:sqlite:(?:file:)?+|duckdb:))(?![/~:?;]|memory:|md:|\\$\\{)([^\\x00]+)");

    private static final Pattern MISDELIMITED_SECRET =
            Pattern.compile("\\?.*[;?,\\s]\\w*" + SecretRedactor.SECRET_PREFIX + "=");

    private CredentialOptions() {}

    /// Returns whether a secret parameter of `url` is not preceded by `&`. It would be displayed as part of another
    /// value.
    static boolean hasMisdelimitedSecret(String url) {
        return MISDELIMITED_SECRET.matcher(url).find();
    }

    /// Returns the credentials in `settings` as driver properties.
    public static Properties of(Settings settings) {
        var credentials = new Properties();
        for (Option<String> option : List.of(USER, PASSWORD)) {
            settings.find(option).ifPresent(value -> credentials.setProperty(option.name(), value));
        }
        return credentials;
    }

    /// Makes the database file in `url` absolute, so that it does not depend on a process's working directory.
    public static String toAbsoluteUrl(String url) {
        Matcher file = RELATIVE_FILE.matcher(url);
        return file.matches() ? file.group(1) + Path.of("").toAbsolutePath() + "/" + file.group(2) : url;
    }
}
