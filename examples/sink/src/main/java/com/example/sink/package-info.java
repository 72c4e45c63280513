/// A transactional sink on an embedded key-value store.
@NullMarked
package com.example.sink;

import org.jspecify.annotations.NullMarked;
