/// Delimited text, in the dialect of OceanBase's `FORMAT = (TYPE = 'CSV', ...)`.
@NullMarked
package io.millrace.format.csv;

import org.jspecify.annotations.NullMarked;
