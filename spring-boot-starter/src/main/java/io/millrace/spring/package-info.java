/// The auto-configuration that runs jobs in a Spring Boot application.
@NullMarked
package io.millrace.spring;

import org.jspecify.annotations.NullMarked;
