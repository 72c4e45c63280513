/// Shared by the modules of Millrace. It is not part of the SPI, and may change in any release.
@NullMarked
package io.millrace.api.internal;

import org.jspecify.annotations.NullMarked;
