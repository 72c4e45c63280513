/// Validates, stores and resolves job definitions, and creates their plugins.
@NullMarked
package io.millrace.core.internal.config;

import org.jspecify.annotations.NullMarked;
