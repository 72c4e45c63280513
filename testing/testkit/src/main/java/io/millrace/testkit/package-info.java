/// Contract tests that a plugin's tests extend, and in-memory plugins for tests.
@NullMarked
package io.millrace.testkit;

import org.jspecify.annotations.NullMarked;
