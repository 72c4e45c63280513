package io.millrace.core.internal.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import io.millrace.core.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class PluginFunctionsTest {
    private final PluginFunctions functions = new PluginFunctions();
    private final List<String> errors = new ArrayList<>();

    @Test
    void nameOfTwoDiscoveredPluginsIsRefusedForBoth() {
        registerFunction("mask|hide()", "first.jar", false);
        registerFunction("MASK()", "second.jar", false);

        assertThat(functions.getFunctionsByName()).containsOnlyKeys("hide");
        assertThat(errors).singleElement().asString().contains("'mask'", "first.jar", "second.jar");
        assertThatThrownBy(
                        () -> functions.createRegistry().checkStoredCalls("j", Stream.of(Expression.function("mask"))))
                .hasMessageStartingWith(errors.getFirst());
    }

    @Test
    void explicitPluginOverridesDiscoveredOne() {
        SqlFunction explicitFunction = registerFunction("mask()", "application", true);
        registerFunction("mask|hide()", "plugin.jar", false);

        assertThat(functions.getFunctionsByName()).containsEntry("mask", explicitFunction);
        assertThat(errors).isEmpty();
    }

    private SqlFunction registerFunction(String signature, String plugin, boolean isExplicit) {
        SqlFunction function = SqlFunction.declare(signature, "").returning(ValueType.TEXT, _ -> plugin);
        functions.registerFunction(function, plugin, isExplicit, errors::add);
        return function;
    }
}
