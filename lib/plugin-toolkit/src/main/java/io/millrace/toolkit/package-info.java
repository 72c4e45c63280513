/// Utilities that core and the plugins share. They are not part of the SPI, and may change in any release.
@NullMarked
package io.millrace.toolkit;

import org.jspecify.annotations.NullMarked;
