package io.millrace.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.toolkit.Internal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Compiles expressions against a table of named values. Redefining a name affects only the expressions that are
/// compiled afterwards. Not thread-safe.
///
/// Compilation assumes that every field is text, and throws [InvalidJobException] for an error that does not depend on
/// the row. For a row with typed values, an expression is [compiled again][TypeSpecializer]. A compiled expression
/// throws [InvalidValueException] for a row that it cannot evaluate.
@Internal
public final class ExpressionCompiler {
    private final Map<String, CompiledExpression> symbols = new LinkedHashMap<>();

    /// The symbols whose types depend on those of the fields.
    private final Map<String, Variable> variables = new HashMap<>();

    private final Set<String> textDisjunctions = new HashSet<>();
    private final TypeCoercion coercion;
    private final SyntaxTreeCompiler textCompiler;

    public ExpressionCompiler(EvaluationContext context) {
        coercion = new TypeCoercion(context);
        textCompiler = new SyntaxTreeCompiler(coercion, symbols, null);
    }

    /// Defines `name` as a source field, and returns the holder of its value.
    public FieldValue defineField(String name) {
        var field = new FieldValue(coercion);
        defineSymbol(name, field.getVariable().getUnvalidatedReference(), field.getVariable());
        return field;
    }

    /// Defines `name` as a column of the row that is being appended to `chunk`.
    public void defineColumn(String name, Chunk chunk, int column) {
        defineSymbol(name, CompiledExpression.ofColumn(chunk, column), null);
    }

    /// Defines `name` as the value of `expression`, and returns the action that evaluates it for the current row.
    public Runnable defineComputedValue(String name, Expression expression) {
        String location = "The value of " + Wording.escapeControlCharacters(name);
        CompiledExpression textValue = compile(location, () -> textCompiler.compile(expression));
        if (expression instanceof Expression.OperatorCall(Operator operator, List<Expression> operands)
                && operator == Operator.OR
                && textCompiler.compile(operands).stream().allMatch(operand -> operand.type() == ExpressionType.TEXT)) {
            textDisjunctions.add(name);
        }
        if (textValue.isConstant()) {
            defineSymbol(name, textValue, null);
            return () -> {};
        } else if (expression instanceof Expression.ColumnReference(String source)
                && variables.containsKey(textCompiler.getDeclaredName(source))) {
            defineSymbol(name, textValue, variables.get(textCompiler.getDeclaredName(source)));
            return () -> {};
        }
        var variable = new Variable();
        TypeSpecializer<Runnable> specializer = createSpecializer(
                expression,
                compiler -> compileEvaluation(compiler.compile(expression), variable),
                compileEvaluation(textValue, variable));
        defineSymbol(name, variable.getReference(textValue), variable);
        return withErrorLocation(location, specializer);
    }

    /// Returns the type of a new column for the value of `name`.
    public Type getColumnType(String name) {
        return textCompiler.resolveName(name).type().toColumnType();
    }

    /// Rejects the assignment of `name` to a column of `columnType` if it is probably a mistaken concatenation. It
    /// applies only to a format whose fields are text.
    public void checkTextAssignment(String name, Type columnType) {
        if (textDisjunctions.contains(name) && columnType instanceof Type.Text) {
            throw new InvalidJobException("The value of " + Wording.escapeControlCharacters(name)
                    + " is an OR of strings for a text column: || means OR. To concatenate strings, use concat(a, b).");
        }
    }

    /// Returns an action that stores the value of `name` in a column of the row that is being appended to `chunk`.
    ///
    /// @param typeName the name of the column's type in the target's dialect
    public Runnable compileAssignment(String name, Chunk chunk, int column, String typeName) {
        String location = "The value of " + Wording.escapeControlCharacters(name);
        var assignmentCompiler = new AssignmentCompiler(coercion, chunk, column, typeName);
        TypeSpecializer<Runnable> specializer = createSpecializer(
                new Expression.ColumnReference(name),
                compiler -> assignmentCompiler.compileAssignment(compiler.resolveName(name)));
        CompiledExpression value = textCompiler.resolveName(name);
        if (value.isConstant()) {
            compile(location, () -> {
                specializer.getPlan().run();
                return value;
            });
            chunk.truncate(chunk.size());
        }
        return withErrorLocation(location, specializer);
    }

    /// Returns a supplier of the value of `name` as a string, which is empty for NULL.
    public Supplier<String> compileToString(String name) {
        TypeSpecializer<CompiledExpression> specializer = createSpecializer(
                new Expression.ColumnReference(name),
                compiler -> coercion.coerce(ExpressionType.TEXT, compiler.resolveName(name)));
        return () -> specializer.getPlan().evaluate() instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
    }

    /// Returns a supplier of whether `expression` is true, as opposed to false or NULL.
    ///
    /// @param clause the name of the clause that contains `expression`, for error messages
    public BooleanSupplier compileCondition(String clause, Expression expression) {
        TypeSpecializer<CompiledExpression> specializer =
                compile(clause, () -> createSpecializer(expression, compiler -> compiler.compileCondition(expression)));
        return () -> {
            try {
                return Predicates.isTrue(specializer.getPlan().evaluate());
            } catch (InvalidValueException e) {
                throw addLocation(clause, e);
            }
        };
    }

    private void defineSymbol(String name, CompiledExpression textReference, @Nullable Variable variable) {
        symbols.put(name, textReference);
        variables.compute(name, (_, _) -> variable);
    }

    private static Runnable compileEvaluation(CompiledExpression value, Variable variable) {
        CompiledExpression reference = variable.getReference(value);
        CompiledExpression source = UnvalidatedText.skipValidation(value);
        return () -> variable.setValue(reference, source.evaluate());
    }

    private <T> TypeSpecializer<T> createSpecializer(Expression expression, Function<SyntaxTreeCompiler, T> planner) {
        return createSpecializer(expression, planner, planner.apply(textCompiler));
    }

    private <T> TypeSpecializer<T> createSpecializer(
            Expression expression, Function<SyntaxTreeCompiler, T> planner, T textPlan) {
        var referencedSymbols = new LinkedHashMap<String, CompiledExpression>();
        var referencedVariables = new LinkedHashMap<String, Variable>();
        expression
                .getReferencedNames()
                .distinct()
                .map(textCompiler::getDeclaredName)
                .forEach(name -> {
                    referencedSymbols.put(name, textCompiler.resolveName(name));
                    Variable variable = variables.get(name);
                    if (variable != null) {
                        referencedVariables.put(name, variable);
                    }
                });
        return new TypeSpecializer<>(coercion, referencedSymbols, referencedVariables, planner, textPlan);
    }

    private static Runnable withErrorLocation(String location, TypeSpecializer<Runnable> specializer) {
        return () -> {
            try {
                specializer.getPlan().run();
            } catch (InvalidValueException e) {
                throw addLocation(location, e);
            }
        };
    }

    private static InvalidValueException addLocation(String location, InvalidValueException e) {
        return new InvalidValueException(formatReason(location, e.getReason()), e.getRemediations());
    }

    private static String formatReason(String location, String reason) {
        return location + " cannot be evaluated: " + reason;
    }

    private static <T> T compile(String location, Supplier<T> compiler) {
        try {
            return compiler.get();
        } catch (InvalidValueException e) {
            throw new InvalidJobException(formatReason(location, e.getReason()), e.getRemediations(), e);
        } catch (InvalidJobException e) {
            throw new InvalidJobException(formatReason(location, e.getReason()), e.getRemediations(), e);
        }
    }
}
