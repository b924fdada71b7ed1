package porthole.probe.intellij;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import porthole.probe.Refusal;

/** The parts of a report that could not be read. Each costs only itself. */
final class Gaps {
  enum Part {
    PLUGINS("Plugins"),
    LOADING_ERRORS("Loading errors"),
    DEPENDENCIES("Dependencies"),
    PROJECTS("Projects"),
    POINTS("Extension points"),
    EXTENSIONS("Extensions"),
    ATTRIBUTES("Attributes of extensions"),
    SERVICES("Services"),
    LIGHT_SERVICES("Light services"),
    LISTENERS("Listeners"),
    ACTIONS("Actions"),
    MCP_SERVER("MCP server");

    private final String title;

    Part(String title) {
      this.title = title;
    }

    String title() {
      return title;
    }
  }

  private final Map<Part, String> reasons = new LinkedHashMap<>();

  <T> T attempt(Part part, T fallback, Supplier<T> reading) {
    try {
      return reading.get();
    } catch (RuntimeException | LinkageError failure) {
      reasons.putIfAbsent(part, Refusal.messageOf(failure));
      return fallback;
    }
  }

  Map<Part, String> reasons() {
    return reasons;
  }
}
