package io.millrace.cli;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sandbox.MariaDbSandbox;
import io.millrace.sandbox.PostgresSandbox;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// How `load` recognizes a file and its table.
final class LoadIdentityTest {
    @TempDir
    Path directory;

    private String url = "";

    @Test
    void renamedMovedGrownAndCompressedFileContinues() throws Exception {
        loadTwoFiles("sqlite");
        moveFile("a.csv", "c.csv");
        assertThat(runLoad(0, "c.csv")).contains("already (2 rows)");

        Files.createDirectories(directory.resolve("x/y"));
        moveFile("c.csv", "x/y/d.csv");
        Files.writeString(directory.resolve("x/y/d.csv"), "4\n", APPEND);
        assertThat(runLoad(0, "x/y/d.csv")).contains("1 row loaded", "after 2 in earlier runs");

        try (var out = new GZIPOutputStream(Files.newOutputStream(directory.resolve("e.csv.gz")))) {
            Files.copy(directory.resolve("x/y/d.csv"), out);
        }
        Files.delete(directory.resolve("x/y/d.csv"));
        assertThat(runLoad(0, "e.csv.gz")).contains("already (3 rows)");
        assertThat(selectIds()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void copyOfExistingFileAndNewFileAtKnownPathAreNew() throws Exception {
        loadTwoFiles("sqlite");
        Files.copy(directory.resolve("b.csv"), directory.resolve("copy.csv"));
        moveFile("a.csv", "a.csv.1");
        writeFile("a.csv", "id\n1\n5");

        runLoad(0, "a.csv", "copy.csv");
        assertThat(runLoad(0, "a.csv", "a.csv.1", "b.csv", "copy.csv")).doesNotContain("loaded into t in");
        assertThat(selectIds()).containsExactly(1, 1, 2, 3, 3, 5);
    }

    @Test
    void filesThatSwapNamesKeepTheirProgress() throws Exception {
        loadTwoFiles("sqlite");
        for (int round = 0; round < 2; round++) {
            moveFile("a.csv", "swap");
            moveFile("b.csv", "a.csv");
            moveFile("swap", "b.csv");
            runLoad(0, "a.csv", "b.csv");
        }

        assertThat(selectIds()).containsExactly(1, 2, 3);
    }

    @Test
    void editedFileIsRejectedDespiteNewInode() throws Exception {
        loadTwoFiles("sqlite");
        writeFile("edited", "id\n100\n2\n");
        moveFile("edited", "a.csv");

        assertThat(runLoad(1, "a.csv")).contains("a.csv has changed", "--again");
        assertThat(selectIds()).containsExactly(1, 2, 3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mariadb", "sqlite"})
    void replacedEmptyTableResetsAllFilesAtOnce(String database) throws Exception {
        loadTwoFiles(database);
        executeSql("DROP TABLE t", "CREATE TABLE t (id INT)");
        writeFile("new.csv", "id\n4\n");

        assertThat(runLoad(0, "new.csv")).contains("2 files is reset");
        runLoad(0, "a.csv", "b.csv", "new.csv");
        assertThat(selectIds()).containsExactly(1, 2, 3, 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mariadb", "sqlite"})
    void replacedTableWithRowsBlocksOnlyKnownFiles(String database) throws Exception {
        loadTwoFiles(database);
        executeSql("CREATE TABLE u AS SELECT * FROM t", "DROP TABLE t", "ALTER TABLE u RENAME TO t");
        writeFile("new.csv", "id\n4\n");

        assertThat(runLoad(1, "a.csv", "new.csv")).contains("has rows", "--keep-progress", "--again");
        runLoad(0, "a.csv", "--keep-progress");
        assertThat(runLoad(0, "a.csv")).contains("already");
        runLoad(0, "b.csv", "--again");
        assertThat(selectIds()).containsExactly(1, 2, 3, 3, 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mariadb"})
    void truncatedTableGetsOnlyNewFiles(String database) throws Exception {
        loadTwoFiles(database);
        executeSql("TRUNCATE TABLE t");
        writeFile("new.csv", "id\n4\n");

        assertThat(runLoad(0, "a.csv", "new.csv")).contains("already", "emptied since");
        assertThat(selectIds()).containsExactly(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "duckdb"})
    void emptiedTableOfUnknownIdentityBlocksKnownFilesEvenAfterItIsFilled(String database) throws Exception {
        loadTwoFiles(database);
        executeSql("DELETE FROM t");
        writeFile("new.csv", "id\n4\n");
        runLoad(0, "new.csv");

        assertThat(runLoad(1, "a.csv")).contains("cannot distinguish", "--keep-progress", "--again");
        runLoad(0, "a.csv", "--again");
        runLoad(0, "b.csv", "--keep-progress");
        runLoad(0, "a.csv", "b.csv", "new.csv");
        assertThat(selectIds()).containsExactly(1, 2, 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "duckdb"})
    void createReloadsFilesAfterEachDrop(String database) throws Exception {
        loadTwoFiles(database);
        for (int round = 0; round < 2; round++) {
            executeSql("DROP TABLE t");
            runLoad(0, "a.csv", "--create");
            assertThat(selectIds()).containsExactly(1, 2);
        }
    }

    @Test
    void fileWithEveryLineEditedIsNotNew() throws Exception {
        loadTwoFiles("sqlite");
        writeFile("c.csv", "id\n4\nbad\n5\n");
        runLoad(1, "c.csv");
        replaceFile("a.csv", "id\r\n1\r\n2\r\n");
        replaceFile("b.csv", "id\n6\n7\n");
        replaceFile("c.csv", "id\r\n4\r\n5\r\n");

        assertThat(runLoad(1, "a.csv", "b.csv", "c.csv")).contains("a.csv has changed", "c.csv has changed");
        assertThat(selectIds()).containsExactly(1, 2, 3, 4, 6, 7);
    }

    @Test
    void replacementOfNewestSqliteTableIsDetected() throws Exception {
        loadTwoFiles("sqlite");
        for (int round = 0; round < 2; round++) {
            executeSql("DROP TABLE t", "CREATE TABLE t (id INT)");
            assertThat(runLoad(0, "a.csv")).contains("is reset");
        }
        executeSql("DROP TABLE t", "CREATE TABLE t (id INT)", "INSERT INTO t VALUES (9)");

        assertThat(runLoad(1, "a.csv")).contains("has rows");
    }

    /// Gives the file a new inode, as `sed -i` does.
    private void replaceFile(String name, String content) throws IOException {
        writeFile("replacement", content);
        Files.move(directory.resolve("replacement"), directory.resolve(name), StandardCopyOption.REPLACE_EXISTING);
    }

    private void loadTwoFiles(String database) throws IOException, SQLException {
        url = switch (database) {
            case "postgres" -> PostgresSandbox.getShared().newDatabase();
            case "mariadb" -> MariaDbSandbox.getShared().newDatabase();
            default -> "jdbc:%s:%s".formatted(database, directory.resolve("target.db"));
        };
        executeSql("CREATE TABLE t (id INT)");
        writeFile("a.csv", "id\n1\n2\n");
        writeFile("b.csv", "id\n3\n");
        runLoad(0, "a.csv", "b.csv");
    }

    /// Runs `load` in this process, and returns its output.
    private String runLoad(int expectedExitCode, String... filesAndFlags) {
        var output = new StringWriter();
        var writer = new PrintWriter(output, true);

        var arguments =
                new ArrayList<>(List.of("load", "--target", url, "--home", directory + "/home", "--table", "t"));
        for (String argument : filesAndFlags) {
            arguments.add(argument.startsWith("--") ? argument : directory + "/" + argument);
        }
        int exitCode = Main.run(writer, writer, Map.of(), arguments.toArray(String[]::new));
        assertThat(exitCode).as(output.toString()).isEqualTo(expectedExitCode);
        return output.toString();
    }

    private void writeFile(String name, String content) throws IOException {
        Files.writeString(directory.resolve(name), content);
    }

    private void moveFile(String sourceName, String targetName) throws IOException {
        Files.move(directory.resolve(sourceName), directory.resolve(targetName), StandardCopyOption.REPLACE_EXISTING);
    }

    private void executeSql(String... statements) throws SQLException {
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    private List<Integer> selectIds() throws SQLException {
        var ids = new ArrayList<Integer>();
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement();
                var rows = statement.executeQuery("SELECT id FROM t ORDER BY id")) {
            while (rows.next()) {
                ids.add(rows.getInt(1));
            }
        }
        return ids;
    }
}
