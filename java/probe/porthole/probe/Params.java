package porthole.probe;

import java.util.List;
import java.util.Map;

/** A request's parameters. The server has validated them, so a wrong type is a fault of ours. */
public record Params(Map<?, ?> values) {
  public boolean has(String key) {
    return values.get(key) != null;
  }

  /** Null if it is absent. */
  public String string(String key) {
    return (String) values.get(key);
  }

  public boolean bool(String key) {
    return Boolean.TRUE.equals(values.get(key));
  }

  public int integer(String key) {
    return ((Number) values.get(key)).intValue();
  }

  public double number(String key) {
    return ((Number) values.get(key)).doubleValue();
  }

  /** Empty if it is absent. */
  public List<String> strings(String key) {
    return has(key) ? ((List<?>) values.get(key)).stream().map(String.class::cast).toList() : List.of();
  }

  public Params object(String key) {
    return new Params((Map<?, ?>) values.get(key));
  }
}
