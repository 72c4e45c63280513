package io.millrace.datax;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/// The reader, the writer and the settings of a job file in the layout of DataX, DataWorks 2.0 or DataWorks 1.0.
record JobFileStructure(PluginNode reader, PluginNode writer, ConfigNode setting) {
    /// A reader or a writer.
    ///
    /// @param type the plugin's name in lowercase, without the suffix `reader` or `writer`
    record PluginNode(String type, ConfigNode name, ConfigNode parameter) {
        private static PluginNode of(ConfigNode step, String... keys) {
            ConfigNode name = step.get(keys);
            step.ignoreKeys("name", "category", "copies");
            return new PluginNode(
                    name.requireText().strip().toLowerCase(Locale.ROOT).replaceFirst("(reader|writer)$", ""),
                    name,
                    step.get("parameter"));
        }

        InvalidJobException createUnsupportedError(Collection<String> supportedTypes) {
            return name.createError("specifies the plugin %s, which is not supported. Supported plugins: %s"
                    .formatted(Wording.quote(name.requireText()), String.join(", ", supportedTypes)));
        }
    }

    static JobFileStructure of(ConfigNode root) {
        root.ignoreKeys("type", "version", "order", "extend", "core", "common", "entry", "transform");
        if (!root.get("steps").isAbsent()) {
            List<ConfigNode> steps = root.get("steps").getItems();
            for (ConfigNode step : steps) {
                if (!step.get("category").requireText().matches("reader|writer")
                        && !step.get("parameter").getKeys().isEmpty()) {
                    throw createTransformerError(step);
                }
            }
            return new JobFileStructure(
                    findStep(root, steps, "reader"), findStep(root, steps, "writer"), root.get("setting"));
        }
        ConfigNode job = root.get("job", "configuration");
        if (job.isAbsent()) {
            throw new InvalidJobException(
                    "The file is not a job file: it has neither DataX's key \"job\" nor DataWorks's \"steps\".");
        }
        List<ConfigNode> content = job.get("content").or(job).getItems();
        if (content.size() != 1) {
            throw job.get("content")
                    .createError("must have one reader and one writer. Use a separate file for each pair");
        }
        ConfigNode pair = content.getFirst();
        if (!pair.get("transformer").getItems().isEmpty()) {
            throw createTransformerError(pair.get("transformer"));
        }
        return new JobFileStructure(
                PluginNode.of(pair.get("reader"), "name", "plugin"),
                PluginNode.of(pair.get("writer"), "name", "plugin"),
                job.get("setting"));
    }

    private static PluginNode findStep(ConfigNode root, List<ConfigNode> steps, String category) {
        List<ConfigNode> matchingSteps = steps.stream()
                .filter(step -> step.get("category").requireText().equals(category))
                .toList();
        steps.forEach(step -> step.ignoreKeys("stepType", "name", "copies"));
        if (matchingSteps.size() != 1) {
            throw root.get("steps").createError("must have one " + category);
        }
        return PluginNode.of(matchingSteps.getFirst(), "stepType");
    }

    private static InvalidJobException createTransformerError(ConfigNode node) {
        return node.createError(
                "is a transformer, which is not supported. Use expressions in the reader's column or querySql, or COLUMNS in a CREATE ROUTINE LOAD");
    }
}
