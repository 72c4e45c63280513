package io.millrace.core.internal.envelope;

import io.millrace.api.source.Message;

/// A message whose event has been read already.
public interface ChangeMessage extends Message {
    /// Returns the event, which takes precedence over the message's content.
    ChangeEvent getEvent();
}
