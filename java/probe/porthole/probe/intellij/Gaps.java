package porthole.probe.intellij;

import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import porthole.probe.Check;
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
    ATTRIBUTES("Attributes"),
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

  private static final List<Object> NOTHING = List.of(false, List.of(), Map.of());

  private final Map<Part, String> reasons = new LinkedHashMap<>();
  private final Set<Part> found = EnumSet.noneOf(Part.class);

  <T> T attempt(Part part, T fallback, Supplier<T> reading) {
    try {
      T value = reading.get();
      if (value != null && !NOTHING.contains(value)) {
        found.add(part);
      }
      return value;
    } catch (RuntimeException | LinkageError failure) {
      reasons.putIfAbsent(part, Refusal.messageOf(failure));
      return fallback;
    }
  }

  /** A part of which the IDE has nothing has not been tried in full, and says so. */
  Check checkOf(Part part) {
    String detail = found.contains(part) ? "Read." : "There was none to read.";
    return new Check(part.title(), !reasons.containsKey(part), reasons.getOrDefault(part, detail));
  }

  Map<Part, String> reasons() {
    return reasons;
  }
}
