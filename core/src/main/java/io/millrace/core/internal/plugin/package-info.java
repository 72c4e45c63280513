/// Finds plugins, and their factories by name.
@NullMarked
package io.millrace.core.internal.plugin;

import org.jspecify.annotations.NullMarked;
