package io.millrace.sandbox;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;

/// Starts a JVM that owns a sandbox, so that a test can kill it.
final class OwnerProcess {
    private OwnerProcess() {}

    static Process start(Class<?> mainClass) throws IOException {
        var command = new ArrayList<>(List.of(Installations.JAVA));
        command.addAll(Installations.JAVA_FLAGS);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
        return new ProcessBuilder(command).redirectError(Redirect.DISCARD).start();
    }
}
