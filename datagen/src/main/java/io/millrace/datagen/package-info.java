/// A source that generates rows and an outlet that prints them, for testing jobs.
@NullMarked
package io.millrace.datagen;

import org.jspecify.annotations.NullMarked;
