package io.millrace.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class SeedTest {
    /// An invalid seed would not cover the code after the parser's first error.
    @ParameterizedTest
    @EnumSource(FuzzTarget.class)
    void everySeedIsValidAndPassesItsChecks(FuzzTarget target) throws IOException {
        assertThat(target.readSeeds())
                .isNotEmpty()
                .allSatisfy(seed ->
                        assertThatNoException().as(new String(seed, UTF_8)).isThrownBy(() -> target.checkInput(seed)));
    }
}
