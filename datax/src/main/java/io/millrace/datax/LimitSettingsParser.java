package io.millrace.datax;

import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.core.job.JobOptions;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Optional;
import java.util.function.BiConsumer;

/// Parses `setting`, which has the rate limits and the error limit.
final class LimitSettingsParser {
    private static final BigDecimal MEBIBYTE = BigDecimal.valueOf(1 << 20);

    private LimitSettingsParser() {}

    static Settings parseLimits(ConfigNode setting) {
        setting.ignoreKeys("executeMode", "locale", "jvmOption", "keyVersion");
        var properties = new HashMap<String, String>();
        BiConsumer<Option<?>, Optional<String>> setProperty =
                (option, value) -> value.ifPresent(text -> properties.put(option.name(), text));
        ConfigNode speed = setting.get("speed");
        speed.ignoreKeys("dmu", "batchSize");
        Optional<String> bytesPerSecond = speed.get("mbps")
                .findPositiveNumber()
                .filter(_ -> speed.get("throttle").getBoolean(true))
                .map(mebibytes -> new BigDecimal(mebibytes)
                        .multiply(MEBIBYTE)
                        .toBigInteger()
                        .toString());
        speed.ignoreKeys("throttle");
        setProperty.accept(
                JobOptions.PARALLEL, speed.get("channel", "concurrent").findPositiveNumber());
        setProperty.accept(JobOptions.MAX_ROWS_PER_SECOND, speed.get("record").findPositiveNumber());
        setProperty.accept(
                JobOptions.MAX_BYTES_PER_SECOND,
                speed.get("byte").findPositiveNumber().or(() -> bytesPerSecond));
        setProperty.accept(JobOptions.TIMEZONE, setting.get("timeZone").findText());

        ConfigNode errorLimit = setting.get("errorLimit");
        Optional<String> maxErrorCount = errorLimit.get("record").findText();
        if (maxErrorCount.filter(text -> !text.strip().matches("\\d{1,18}")).isPresent()) {
            throw errorLimit.get("record").createError("must be a number of rows, 0 or more");
        }
        Settings ratio = parseErrorRatio(errorLimit.get("percentage"));
        setProperty.accept(JobOptions.MAX_ERROR_NUMBER, maxErrorCount);
        return Settings.of(properties).with(maxErrorCount.isPresent() ? Settings.NONE : ratio);
    }

    /// Returns the job properties that allow `fraction` of the rows to be invalid.
    static Settings parseErrorRatio(ConfigNode fraction) {
        if (fraction.findNumber()
                .filter(ratio -> ratio.signum() < 0 || ratio.compareTo(BigDecimal.ONE) > 0)
                .isPresent()) {
            throw fraction.createError("must be a ratio from 0 to 1, such as 0.05 for 5%");
        }
        return fraction.findNumber()
                .map(ratio -> ratio.compareTo(BigDecimal.ONE) == 0
                        ? Settings.NONE.with(JobOptions.MAX_ERROR_NUMBER.name(), Long.toString(Long.MAX_VALUE))
                        : Settings.NONE.with(
                                JobOptions.MAX_FILTER_RATIO.name(),
                                ratio.stripTrailingZeros().toPlainString()))
                .orElse(Settings.NONE);
    }
}
