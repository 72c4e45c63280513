package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.LibraryPackager.Platform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LibraryPackagerTest {
    /// Uses the real jars, so that it fails if a release of a library renames its native libraries.
    @ParameterizedTest
    @CsvSource({
        "org.sqlite.JDBC, LINUX_X86_64, Linux/x86_64 Linux-Musl/x86_64",
        "org.sqlite.JDBC, MACOS_AARCH64, Mac/aarch64",
        "com.github.luben.zstd.Zstd, LINUX_AARCH64, linux/aarch64",
        "org.xerial.snappy.Snappy, LINUX_AARCH64, Linux/aarch64",
        "net.jpountz.lz4.LZ4Factory, MACOS_X86_64, darwin/x86_64",
        "org.duckdb.DuckDBDriver, MACOS_AARCH64, macos_arm64"
    })
    void keepsClassesAndTheNativeLibrariesOfThePlatform(
            String className, Platform platform, String expectedFragments, @TempDir Path directory) throws Exception {
        Class<?> type = Class.forName(className, false, getClass().getClassLoader());
        Path jar = Files.copy(
                Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()),
                directory.resolve("library.jar"));

        LibraryPackager.removeOtherPlatforms(jar, List.of(platform));

        try (var zip = new ZipFile(jar.toFile())) {
            List<String> fragments = List.of(expectedFragments.split(" ", -1));
            assertThat(zip.getEntry(className.replace('.', '/') + ".class")).isNotNull();
            assertThat(zip.stream().map(ZipEntry::getName))
                    .filteredOn(name -> name.matches(".*\\.(so.*|dll|dylib|jnilib)"))
                    .hasSameSizeAs(fragments)
                    .allMatch(name -> fragments.stream().anyMatch(name::contains));
        }
    }
}
