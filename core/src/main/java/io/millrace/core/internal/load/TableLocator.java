package io.millrace.core.internal.load;

import io.millrace.api.sink.Table;
import io.millrace.core.internal.envelope.ChangeMessage;
import io.millrace.core.internal.load.TableResolver.Route;
import java.util.Optional;

/// Finds the table of a change event without loading the event. Not thread-safe.
public final class TableLocator implements AutoCloseable {
    private final LoadContext context;
    private final TableResolver tables;
    private final RowCollector collector = new RowCollector(false);
    private final MessageRouter router;

    public TableLocator(LoadContext context, TableResolver tables) {
        this.context = context;
        this.tables = tables;
        router = new MessageRouter(context, collector);
    }

    /// Returns the untrusted name of the table of `message`, or an empty string if it has none.
    public String findTableName(ChangeMessage message) {
        return context.job().isMultiTable()
                ? findRoute(message).map(Route::tableName).orElse("")
                : context.job().table().name();
    }

    /// Returns the definition of the table of `message`, if the job has bound it.
    public Optional<Table> findTable(ChangeMessage message) {
        try {
            return findRoute(message)
                    .map(route -> tables.findTable(route, message))
                    .map(table -> table.plan().table());
        } catch (UnroutableException _) {
            return Optional.empty();
        }
    }

    /// Finds or creates the table of `message`, while no transaction is open. An error is reported when the message is
    /// loaded.
    public void bindTable(ChangeMessage message) {
        if (findTable(message).isEmpty()) {
            try {
                findRoute(message)
                        .filter(route -> tables.findTable(route, message) == null)
                        .ifPresent(route -> tables.bindTable(route, message));
            } catch (UnroutableException _) {
                // The loader gets the same exception.
            }
        }
    }

    /// Returns the planner of the tables that a new snapshot replaces.
    public ReplacementPlanner createReplacementPlanner() {
        return new ReplacementPlanner(context, tables);
    }

    @Override
    public void close() {
        router.close();
    }

    private Optional<Route> findRoute(ChangeMessage message) {
        collector.beginMessage(message, null);
        collector.setEvent(message.getEvent());
        return router.routeMessage(message, message.getEvent()).stream()
                .findFirst()
                .map(MessageRouter.RoutedMessage::route);
    }
}
