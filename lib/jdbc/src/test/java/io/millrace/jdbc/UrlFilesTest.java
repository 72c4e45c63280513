package io.millrace.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class UrlFilesTest {
    /// The path `/` means any file.
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:sqlite:/d/a.db?journal_mode=WAL                      | /d/a.db
            jdbc:sqlite:file:///d/%2E%2E/a.db?mode=ro                 | /d/../a.db
            jdbc:sqlite:/d/a?x=y/../../e.db                           | /
            jdbc:sqlite::resource:a.db                                | /
            jdbc:duckdb:/d/a.db;session_init_sql_file=/e/init.sql     | /e/init.sql
            jdbc:h2:file:/d/a;INIT=RUNSCRIPT FROM 'x'                 | /
            jdbc:h2:zip:/d/a.zip!/b                                   | /
            jdbc:unknown:/d/a                                         | /
            jdbc:postgresql://h/d?sslrootcert=%2Fe%2Fca.pem           | /e/ca.pem
            jdbc:postgresql://h/d?sslfactoryarg=env:NAME              | /
            jdbc:mariadb://h/d?credentialType=ENV                     | /
            jdbc:mysql://h/d?trustCertificateKeyStoreUrl=file:/e/s.p12 | /e/s.p12
            jdbc:sqlserver://h;trustStore=/e/s.jks;encrypt=true       | /e/s.jks
            """)
    void findsPathInUrl(String url, String expectedPath) {
        assertThat(UrlFiles.findPaths(url)).contains(Path.of(expectedPath));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "******",
                "jdbc:postgresql://h/d?user=ann&password=/x&sslmode=require&currentSchema=s",
                "jdbc:mysql://h/d?allowLoadLocalInfile=true&verifyServerCertificate=false&serverTimezone=Asia/Shanghai",
                "jdbc:oracle:thin:@h:1521:d",
                "jdbc:sqlserver://h;databaseName=d;trustServerCertificate=true",
                "jdbc:h2:tcp://h/~/d"
            })
    void findsNoPathInServerUrl(String url) {
        assertThat(UrlFiles.findPaths(url)).isEmpty();
    }
}
