package io.millrace.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.FileAccess;
import io.millrace.api.internal.SecretRedactor;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Finds the local files that a JDBC URL names: an embedded database, certificates, key stores, logs and sockets.
public final class UrlFiles {
    /// The address of a server, as opposed to that of a database in this process.
    private static final Pattern REMOTE = Pattern.compile("""
            (?ix) jdbc: (?: postgresql: | mysql: | mariadb: | oceanbase: | oracle:\\w+:[^;?]*@
                          | (?!sqlite:|duckdb:|ucanaccess:) (?:(?!file:|zip:|jar:|nio|split:|async:|retry:)[\\w-]++:)++ //[^/] )""");

    private static final Pattern EMBEDDED =
            Pattern.compile("(?is)jdbc:(sqlite|duckdb|h2|hsqldb|derby):(file:)?([^?;]*+)(.*)");
    private static final Pattern PARAMETER = Pattern.compile("[?&;]\\s*+([^?&;=]++)=(?=([^&]*+))");
    private static final Pattern FILE_PARAMETER = Pattern.compile("""
            (?ix) ssl(?:cert|key|rootcert|ca|crl) | serverSslCert | (?:local|unix)Socket | pipe
                | .*(?: (?<!pro)file | (?<!search|search_)path | dir | directory | location | store | storeUrl | keytab )""");

    /// These run SQL or code of the user's choice, or read credentials from the environment or a configuration file.
    private static final Pattern UNBOUNDED_PARAMETER = Pattern.compile("""
            (?ix) init | .*factoryArg | service | credentialType | enable_load_extension | allow_unsigned_extensions
                | allowed_(?:paths|directories) | (?:create|restore)From | .*extension_repository | ducklake""");

    private static final Pattern NOT_A_PATH = Pattern.compile("(?is)|true|false|\\d+|memory|file|default|-----BEGIN.*");
    private static final Pattern SECRET_PARAMETER = Pattern.compile(SecretRedactor.SECRET_PREFIX);

    private UrlFiles() {}

    /// Returns whether the database runs in this process, and so has the same file access.
    public static boolean isEmbedded(String url) {
        return url.regionMatches(true, 0, "jdbc:", 0, 5) && !REMOTE.matcher(url).lookingAt();
    }

    /// Returns the paths in the space-separated `urls`, with [FileAccess#ANY_FILE] for a URL that cannot be analysed.
    public static List<Path> findPaths(String urls) {
        var paths = new ArrayList<Path>();
        // A sink treats the whole string as one URL, so that interpretation is checked too.
        Stream.concat(Stream.of(urls.strip()), Stream.of(urls.strip().split("\\s+(?=jdbc:)", -1)))
                .distinct()
                .forEach(url -> {
                    if (isEmbedded(url)) {
                        paths.addAll(findDatabasePaths(url));
                    }
                    PARAMETER
                            .matcher(url)
                            .results()
                            .forEach(parameter -> paths.addAll(findParameterPaths(
                                    decodeText(parameter.group(1)).strip(), parameter.group(2))));
                });
        return paths.stream().distinct().toList();
    }

    private static List<Path> findDatabasePaths(String url) {
        Matcher parts = EMBEDDED.matcher(url);
        // A prefix such as :resource:, md: or zip: selects a handler, and the rest is not a plain path.
        // The engine may treat unknown parameters as part of the path.
        if (!parts.matches()
                || parts.group(3).matches("(?s)[\\w-]*:.*")
                || decodeText(parts.group(4)).contains("/..")) {
            return List.of(FileAccess.ANY_FILE);
        }
        String path = parts.group(3);
        if (parts.group(1).equalsIgnoreCase("sqlite")) {
            // For SQLite a semicolon is a part of the name, and a file: URI may have a host and a fragment.
            path += parts.group(4).replaceFirst("(?s)\\?.*", "");
            if (parts.group(2) != null) {
                return List.of(Path.of(
                        decodeText(path.replaceFirst("^//localhost/", "/").replaceFirst("(?s)#.*", ""))));
            }
        }
        return List.of(expandPath(path.strip()));
    }

    /// Drivers differ in whether they decode a value and end it at a semicolon, so every interpretation is returned.
    private static List<Path> findParameterPaths(String name, String value) {
        if (UNBOUNDED_PARAMETER.matcher(name).matches()) {
            return List.of(FileAccess.ANY_FILE);
        }
        boolean isFileParameter = FILE_PARAMETER.matcher(name).matches();
        boolean isSecret = SECRET_PARAMETER.matcher(name).find();
        String firstPart = value.replaceFirst("(?s);.*", "");
        if (NOT_A_PATH.matcher(decodeText(firstPart)).matches() && !value.contains("..")) {
            return List.of();
        }
        return Stream.of(firstPart, value)
                .flatMap(text -> Stream.of(text, decodeText(text)))
                .filter(text -> isFileParameter || (!isSecret && text.matches("(?is)(file:|~?/).+")))
                // A value with an encoded slash is a path only after decoding.
                .filter(text -> !text.matches("(?is)(file(:|%3A))?%2F.*"))
                .map(text -> text.replaceFirst("(?i)^file:(//localhost(?=/))?", ""))
                .map(text -> text.matches("(?s)[\\w-]+:.*") ? FileAccess.ANY_FILE : expandPath(text))
                .toList();
    }

    private static Path expandPath(String path) {
        return Path.of(path.startsWith("~") ? System.getProperty("user.home") + path.substring(1) : path);
    }

    private static String decodeText(String text) {
        return URLDecoder.decode(text.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
    }
}
