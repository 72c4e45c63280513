package io.millrace.jdbc;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.sql.SQLException;
import java.util.Properties;
import javax.net.ssl.SSLSocket;
import org.postgresql.PGProperty;
import org.postgresql.core.SocketFactoryFactory;
import org.postgresql.ssl.WrappedFactory;

/// Socket factories for PostgreSQL's driver that apply a [StartupTimeZoneFilter]. The driver instantiates both by class
/// name.
public final class PostgresSocketFactories {
    /// The driver property that stores the `sslfactory` of the URL.
    private static final String DELEGATE_FACTORY = "millraceSslFactory";

    private PostgresSocketFactories() {}

    /// Adds both factories to the driver's `properties`.
    static void install(Properties properties) {
        properties.putIfAbsent(PGProperty.SOCKET_FACTORY.getName(), Plain.class.getName());
        Object delegate = properties.setProperty(PGProperty.SSL_FACTORY.getName(), Tls.class.getName());
        if (delegate != null) {
            properties.put(DELEGATE_FACTORY, delegate);
        }
    }

    /// Creates the sockets of unencrypted connections, and the underlying sockets of TLS connections.
    public static final class Plain extends AbortableSocketFactory {
        @Override
        public Socket createSocket() throws IOException {
            return enableLinger(new Socket() {
                @Override
                public OutputStream getOutputStream() throws IOException {
                    return new StartupTimeZoneFilter(super.getOutputStream());
                }
            });
        }
    }

    /// Wraps the sockets of the factory that the driver would have used, with all of its certificate checks.
    public static final class Tls extends WrappedFactory {
        public Tls(Properties properties) throws SQLException {
            var delegateProperties = new Properties();
            properties
                    .stringPropertyNames()
                    .forEach(name -> delegateProperties.put(name, properties.getProperty(name)));
            PGProperty.SSL_FACTORY.set(delegateProperties, properties.getProperty(DELEGATE_FACTORY));
            factory = SocketFactoryFactory.getSslSocketFactory(delegateProperties);
        }

        @Override
        public Socket createSocket(Socket socket, String host, int port, boolean autoClose) throws IOException {
            return new FilteredSslSocket((SSLSocket) super.createSocket(socket, host, port, autoClose));
        }
    }
}
