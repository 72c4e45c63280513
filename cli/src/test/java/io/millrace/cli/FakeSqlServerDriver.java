package io.millrace.cli;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Types;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/// Connects `jdbc:fake-sqlserver:URL` to H2's `URL`, with the product name, the isolation level and the
/// `datetimeoffset` of SQL Server's driver.
final class FakeSqlServerDriver implements AutoCloseable {
    static final String PREFIX = "jdbc:fake-sqlserver:";
    private static final int DATETIMEOFFSET = -155;

    final List<Object> isolationLevels = new CopyOnWriteArrayList<>();
    private final Driver driver;

    FakeSqlServerDriver() throws SQLException {
        driver = (Driver) createProxy(Driver.class, DriverManager.getDriver("jdbc:h2:mem:"));
        DriverManager.registerDriver(driver);
    }

    @Override
    public void close() throws SQLException {
        DriverManager.deregisterDriver(driver);
    }

    private Object createProxy(Class<?> type, Object delegate) {
        return Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
            try {
                Object result = invokeMethod(delegate, method, arguments);
                Class<?> resultType = method.getReturnType();
                boolean isJdbcObject =
                        resultType.isInterface() && resultType.getPackageName().equals("java.sql");
                return result != null && isJdbcObject ? createProxy(resultType, result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private Object invokeMethod(Object delegate, Method method, Object[] arguments)
            throws ReflectiveOperationException {
        return switch (method.getName()) {
            case "acceptsURL" -> ((String) arguments[0]).startsWith(PREFIX);
            case "connect" ->
                arguments[0] instanceof String url && url.startsWith(PREFIX)
                        ? method.invoke(delegate, url.substring(PREFIX.length()), arguments[1])
                        : null;
            case "getDatabaseProductName" -> "Microsoft SQL Server";
            case "setTransactionIsolation" -> isolationLevels.add(arguments[0]);
            case "getColumnType" -> {
                int type = (int) method.invoke(delegate, arguments);
                yield type == Types.TIMESTAMP_WITH_TIMEZONE ? DATETIMEOFFSET : type;
            }
            case "getObject" -> {
                Object value = method.invoke(delegate, arguments);
                yield value instanceof OffsetDateTime && arguments.length == 1 ? new Object() : value;
            }
            default -> method.invoke(delegate, arguments);
        };
    }
}
