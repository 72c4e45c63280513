/// The loader: decodes messages, writes their rows and commits them with their source positions. It owns no thread.
@NullMarked
package io.millrace.core.internal.load;

import org.jspecify.annotations.NullMarked;
