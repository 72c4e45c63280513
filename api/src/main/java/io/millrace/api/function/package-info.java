/// The declaration of a function that expressions can call.
@NullMarked
package io.millrace.api.function;

import org.jspecify.annotations.NullMarked;
