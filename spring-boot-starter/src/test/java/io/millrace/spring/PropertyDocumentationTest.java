package io.millrace.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class PropertyDocumentationTest {
    static Stream<String> listPropertyNames() {
        return Stream.of(MillraceProperties.class, JobProperties.class)
                .flatMap(type -> Arrays.stream(type.getRecordComponents()))
                .flatMap(PropertyDocumentationTest::streamNames)
                .map(name -> name.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT));
    }

    @ParameterizedTest
    @MethodSource("listPropertyNames")
    void propertyIsDocumented(String name) {
        assertThat(Path.of("../docs/spring-boot.md")).content().contains("`" + name + "`");
    }

    private static Stream<String> streamNames(RecordComponent component) {
        return component.getType().isRecord()
                ? Arrays.stream(component.getType().getRecordComponents())
                        .map(child -> component.getName() + "." + child.getName())
                : Stream.of(component.getName());
    }
}
