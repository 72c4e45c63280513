/// Compiles and evaluates row expressions, with MySQL's semantics.
@NullMarked
package io.millrace.core.expression;

import org.jspecify.annotations.NullMarked;
