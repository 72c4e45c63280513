/// A small plugin of each kind.
@NullMarked
package com.example.plugin;

import org.jspecify.annotations.NullMarked;
