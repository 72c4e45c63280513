package io.millrace.it;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.millrace.toolkit.Internal;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/// Enforces the dependency rules of docs/architecture.md.
final class ArchitectureTest {
    private static final String ROOT = "io.millrace.";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("fixtures") && !location.contains("-tests.jar"))
            .importPackages("io.millrace");

    /// The packages that each module may depend on, in addition to its own, the toolkit's and the JDK's.
    private static final Map<String, List<String>> ALLOWED_PACKAGES = Map.ofEntries(
            Map.entry("api", List.of()),
            Map.entry("toolkit", List.of("io.millrace.api")),
            Map.entry("json", List.of("io.millrace.api", "tools.jackson.core")),
            Map.entry(
                    "connect",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.core",
                            "io.millrace.sql",
                            "io.millrace.source.kafka",
                            "com.google",
                            "org.apache.kafka",
                            "org.slf4j")),
            Map.entry("core", List.of("io.millrace.api", "io.millrace.json", "io.millrace.schema", "com.google")),
            Map.entry(
                    "sql",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.core",
                            "com.google",
                            "org.antlr",
                            "com.fasterxml.jackson.annotation",
                            "tools.jackson")),
            Map.entry("source.kafka", List.of("io.millrace.api", "com.google.re2j", "org.apache.kafka", "org.slf4j")),
            Map.entry("source.kinesis", List.of("io.millrace.api", "software.amazon.awssdk")),
            Map.entry("format.csv", List.of("io.millrace.api")),
            Map.entry("schema", List.of("io.millrace.api", "io.millrace.json", "tools.jackson.core")),
            Map.entry(
                    "format.json",
                    List.of("io.millrace.api", "io.millrace.json", "io.millrace.schema", "tools.jackson.core")),
            Map.entry(
                    "format.avro",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.json",
                            "io.millrace.schema",
                            "org.apache.avro",
                            "tools.jackson.core",
                            "org.apache.commons.compress",
                            "org.tukaani.xz",
                            "org.xerial.snappy",
                            "com.github.luben.zstd")),
            Map.entry(
                    "format.protobuf",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.json",
                            "io.millrace.schema",
                            "com.google.protobuf",
                            "com.squareup.wire",
                            "okio",
                            "kotlin")),
            Map.entry("datax", List.of("io.millrace.api", "io.millrace.core", "com.google", "tools.jackson")),
            Map.entry("jdbc", List.of("io.millrace.api", "io.millrace.json", "org.postgresql", "org.mariadb")),
            Map.entry(
                    "source.jdbc",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.json",
                            "io.millrace.jdbc",
                            "org.postgresql",
                            "org.mariadb")),
            Map.entry("sink.doris", List.of("io.millrace.api", "io.millrace.json", "io.millrace.jdbc")),
            Map.entry("datagen", List.of("io.millrace.api")),
            Map.entry("source.file", List.of("io.millrace.api")),
            Map.entry(
                    "sink.jdbc",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.jdbc",
                            "io.millrace.json",
                            "org.jdbi",
                            "org.postgresql",
                            "org.sqlite",
                            "org.mariadb",
                            "org.duckdb",
                            "tools.jackson.core.io")),
            Map.entry("metrics", List.of("io.millrace.api", "io.millrace.core", "io.micrometer.core")),
            Map.entry(
                    "spring",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.core",
                            "io.millrace.sql",
                            "io.millrace.metrics",
                            "io.millrace.sink.jdbc",
                            "io.micrometer.core",
                            "org.apache.commons.logging",
                            "org.springframework")),
            Map.entry("testkit", List.of("io.millrace.api", "org.junit", "org.assertj")),
            Map.entry("sandbox", List.of("com.sun.net.httpserver", "kafka", "org.apache.kafka", "scala")),
            Map.entry(
                    "server",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.core",
                            "io.millrace.sql",
                            "com.google",
                            "io.millrace.metrics",
                            "io.micrometer",
                            "io.javalin",
                            "com.fasterxml.jackson.annotation",
                            "tools.jackson")),
            Map.entry(
                    "cli",
                    List.of(
                            "io.millrace.api",
                            "io.millrace.core",
                            "io.millrace.sql",
                            "io.millrace.connect",
                            "io.millrace.datax",
                            "io.millrace.server",
                            "io.millrace.source.file",
                            "io.millrace.source.kafka",
                            "io.millrace.sandbox",
                            "com.google",
                            "org.apache.kafka.clients.producer",
                            "org.jline",
                            "org.slf4j",
                            "picocli",
                            "tools.jackson")));

    /// Each package depends only on the preceding ones. `core` itself is the facade.
    private static final List<String> CORE_LAYERS = Stream.of(
                    ".internal.convert",
                    ".expression",
                    ".job",
                    ".runtime",
                    ".internal.plugin",
                    ".internal.concurrent",
                    ".internal.envelope",
                    ".internal.config",
                    ".internal.ledger",
                    ".internal.load",
                    ".internal.order",
                    ".internal.commit",
                    ".internal.catalog",
                    ".internal.tables",
                    ".internal.execution",
                    ".internal.command",
                    ".internal.batch",
                    ".monitoring",
                    ".inference",
                    "",
                    ".fileload")
            .map(suffix -> ROOT + "core" + suffix)
            .toList();

    static Set<String> listModules() {
        return ALLOWED_PACKAGES.keySet();
    }

    static List<String> listCoreLayers() {
        return CORE_LAYERS;
    }

    @ParameterizedTest
    @MethodSource("listModules")
    void moduleDependsOnlyOnAllowedPackages(String module) {
        List<String> allowed = Stream.concat(
                        Stream.of(
                                ROOT + module,
                                ROOT + (module.equals("api") ? "api" : "toolkit"),
                                "java",
                                "javax",
                                "org.jspecify"),
                        ALLOWED_PACKAGES.get(module).stream())
                .toList();

        assertThat(findDependencies(name -> isWithin(name, ROOT + module)))
                .isNotEmpty()
                .filteredOn(dependency -> allowed.stream().noneMatch(name -> isWithin(dependency, name)))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("listCoreLayers")
    void corePackageDependsOnlyOnLowerLayers(String layer) {
        assertThat(findDependencies(layer::equals))
                .isNotEmpty()
                .filteredOn(dependency -> isWithin(dependency, ROOT + "core"))
                .isSubsetOf(CORE_LAYERS.subList(0, CORE_LAYERS.indexOf(layer) + 1));
    }

    /// A missing driver must not break the other databases.
    @ParameterizedTest
    @CsvSource({"postgres, org.postgresql", "sqlite, org.sqlite", "mysql, org.mariadb", "duckdb, org.duckdb"})
    void onlyDialectDependsOnItsDriver(String dialect, String driver) {
        assertThat(CLASSES)
                .filteredOn(type -> type.getDirectDependenciesFromSelf().stream()
                        .anyMatch(dependency ->
                                isWithin(dependency.getTargetClass().getPackageName(), driver)))
                .extracting(JavaClass::getName)
                .isNotEmpty()
                .allMatch(name -> name.toLowerCase(Locale.ROOT).contains(dialect));
    }

    @Test
    void publicSignaturesExposeNoInternalType() {
        List<JavaClass> publicTypes =
                CLASSES.stream().filter(type -> isApi(type)).toList();
        assertThat(publicTypes).extracting(JavaClass::getSimpleName).contains("Millrace", "SqlSession", "Sink");
        for (JavaClass type : publicTypes) {
            assertThat(type.getAllRawInterfaces()).as(type.getName()).noneMatch(ArchitectureTest::isInternal);
            assertThat(type.getAllRawSuperclasses()).as(type.getName()).noneMatch(ArchitectureTest::isInternal);
        }
        assertThat(publicTypes.stream().flatMap(type -> type.getMembers().stream()))
                .filteredOn(member -> !Collections.disjoint(
                                member.getModifiers(), Set.of(JavaModifier.PUBLIC, JavaModifier.PROTECTED))
                        && !member.isAnnotatedWith(Internal.class))
                .filteredOn(member -> member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal))
                .extracting(JavaMember::getFullName)
                .isEmpty();
    }

    @Test
    void everyClassIsCoveredByARule() {
        assertThat(CLASSES).extracting(JavaClass::getPackageName).allSatisfy(name -> {
            assertThat(ALLOWED_PACKAGES.keySet()).anyMatch(module -> isWithin(name, ROOT + module));
            assertThat(!isWithin(name, ROOT + "core") || CORE_LAYERS.contains(name))
                    .as(name)
                    .isTrue();
        });
    }

    private static Set<String> findDependencies(Predicate<String> packageFilter) {
        return CLASSES.stream()
                .filter(type -> packageFilter.test(type.getPackageName()))
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .map(dependency ->
                        dependency.getTargetClass().getBaseComponentType().getPackageName())
                .collect(toSet());
    }

    private static boolean isApi(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && !isInternal(type)
                && type.getEnclosingClass().map(ArchitectureTest::isApi).orElse(true);
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().matches("io\\.millrace\\..*\\binternal\\b.*")
                || type.isAnnotatedWith(Internal.class);
    }

    private static boolean isWithin(String name, String parent) {
        return name.equals(parent) || name.startsWith(parent + ".");
    }
}
