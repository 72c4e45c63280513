package io.millrace.sink.jdbc;

import io.millrace.sandbox.PostgresSandbox;

final class PostgresSinkTest extends JdbcSinkContract {
    private final String url = PostgresSandbox.getShared().newDatabase();

    @Override
    String getUrl() {
        return url;
    }
}
