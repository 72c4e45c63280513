package com.example.plugin;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.function.SqlFunction;
import java.util.List;

public final class IbanPlugin implements Plugin {
    @Override
    public List<Factory<?>> factories() {
        return List.of();
    }

    @Override
    public List<SqlFunction> listFunctions() {
        return List.of(IbanFunctions.MASK_IBAN);
    }
}
