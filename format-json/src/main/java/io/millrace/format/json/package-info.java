/// The format `json`: objects, JSON lines and arrays, read by Jackson's streaming parser.
@NullMarked
package io.millrace.format.json;

import org.jspecify.annotations.NullMarked;
