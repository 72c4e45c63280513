package io.millrace.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// The commands that differ between MariaDB and MySQL. The data directory is `data` in a sandbox's `directory`.
sealed interface MySqlDistribution {
    /// Returns the external MySQL if one is configured, otherwise Debian's MariaDB.
    static MySqlDistribution find() {
        return ExternalServer.MYSQL.<MySqlDistribution>map(MySql::new).orElseGet(MariaDb::new);
    }

    void initializeDataDirectory(Path directory);

    List<String> buildServerCommand(Path directory, String... options);

    private static List<String> buildCommand(
            PackageBinaries binaries, String executable, Path baseDirectory, Path directory, String... options) {
        List<String> command = binaries.buildCommand(
                executable, "--no-defaults", "--basedir=" + baseDirectory, "--datadir=" + directory.resolve("data"));
        return Stream.concat(command.stream(), Stream.of(options)).toList();
    }

    private static void runInitializer(Path directory, List<String> command) {
        PackageBinaries.grantOwnership(directory);
        SystemUtils.runCommand(new ProcessBuilder(command).directory(directory.toFile()));
    }

    final class MariaDb implements MySqlDistribution {
        private static final String SERVER_EXECUTABLE = "sbin/mariadbd";

        private final PackageBinaries binaries = PackageBinaries.of(
                "mariadb-server",
                root -> Optional.of(root.resolve("usr"))
                        .filter(usr -> Files.isExecutable(usr.resolve(SERVER_EXECUTABLE))));

        @Override
        public void initializeDataDirectory(Path directory) {
            runInitializer(
                    directory,
                    buildCommand(
                            binaries,
                            "bin/mariadb-install-db",
                            binaries.binDirectory(),
                            directory,
                            "--skip-test-db",
                            "--skip-name-resolve"));
        }

        @Override
        public List<String> buildServerCommand(Path directory, String... options) {
            return buildCommand(binaries, SERVER_EXECUTABLE, binaries.binDirectory(), directory, options);
        }
    }

    record MySql(ExternalServer server) implements MySqlDistribution {
        private static final List<String> OPTIONS = List.of(
                // The emulator has no asynchronous I/O.
                "--innodb-use-native-aio=0",
                // The X protocol would listen on every interface.
                "--loose-mysqlx=OFF",
                // MySQL's defaults, which conda-forge's build of 8.4 overrides.
                "--character-set-server=utf8mb4",
                "--collation-server=utf8mb4_0900_ai_ci",
                // Neither is visible to a client, and both slow down an emulated server.
                "--performance-schema=OFF",
                "--sync-binlog=0",
                // The same as on MariaDB, so that tests of the limit apply to both.
                "--max-allowed-packet=16M");

        @Override
        public void initializeDataDirectory(Path directory) {
            server.initializeFromTemplate(
                    directory, () -> runInitializer(directory, buildServerCommand(directory, "--initialize-insecure")));
        }

        @Override
        public List<String> buildServerCommand(Path directory, String... options) {
            String[] allOptions =
                    Stream.concat(OPTIONS.stream(), Stream.of(options)).toArray(String[]::new);
            return buildCommand(server.getBinaries(), "mysqld", server.home(), directory, allOptions);
        }
    }
}
