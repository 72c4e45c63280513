/// A JSON tree model and JSON paths, shared by formats, expressions and sinks.
@NullMarked
package io.millrace.json;

import org.jspecify.annotations.NullMarked;
