package io.millrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.InvalidJobException;
import io.millrace.core.job.Home;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The bearer token that authenticates requests to the HTTP API.
public final class ApiToken {
    private static final String HOME_KEY = "token";
    private static final Pattern VALID_TOKEN = Pattern.compile("\\p{Graph}+");

    private final String value;

    private ApiToken(String value) {
        if (!VALID_TOKEN.matcher(value).matches()) {
            throw new InvalidJobException("The API token must be printable ASCII without spaces, and not empty.");
        }
        this.value = value;
    }

    public static ApiToken of(String value) {
        return new ApiToken(value.strip());
    }

    /// Returns the token that is stored in `home`, if any.
    public static Optional<ApiToken> readFrom(Home home) {
        return home.get(HOME_KEY).map(ApiToken::of);
    }

    /// Generates a random token and stores it in `home`.
    public static ApiToken create(Home home) {
        var randomBytes = new byte[32];
        new SecureRandom().nextBytes(randomBytes);
        String value = HexFormat.of().formatHex(randomBytes);
        home.put(HOME_KEY, value + "\n");
        return new ApiToken(value);
    }

    String getValue() {
        return value;
    }

    String getAuthorizationHeader() {
        return "Bearer " + value;
    }

    boolean matchesHeader(@Nullable String authorization) {
        return authorization != null
                && MessageDigest.isEqual(
                        authorization.getBytes(UTF_8), getAuthorizationHeader().getBytes(UTF_8));
    }
}
