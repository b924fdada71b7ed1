package porthole.probe;

import java.util.LinkedHashMap;
import java.util.Map;

/** Writes maps, iterables, texts, numbers, booleans and null as JSON. */
public final class Json {
  private Json() {}

  /** Takes keys and values in turn, and leaves out the keys whose value is null. */
  public static Map<String, Object> object(Object... keysAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int place = 0; place < keysAndValues.length; place += 2) {
      if (keysAndValues[place + 1] != null) {
        object.put((String) keysAndValues[place], keysAndValues[place + 1]);
      }
    }
    return object;
  }

  public static String write(Object value) {
    StringBuilder json = new StringBuilder();
    append(json, value);
    return json.toString();
  }

  private static void append(StringBuilder json, Object value) {
    if (value instanceof Map<?, ?> map) {
      String separator = "";
      json.append('{');
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        appendText(json.append(separator), String.valueOf(entry.getKey()));
        append(json.append(':'), entry.getValue());
        separator = ",";
      }
      json.append('}');
    } else if (value instanceof Iterable<?> items) {
      String separator = "";
      json.append('[');
      for (Object item : items) {
        append(json.append(separator), item);
        separator = ",";
      }
      json.append(']');
    } else if (value == null || value instanceof Boolean || isFiniteNumber(value)) {
      json.append(value);
    } else {
      appendText(json, value.toString());
    }
  }

  private static boolean isFiniteNumber(Object value) {
    return value instanceof Number number && Double.isFinite(number.doubleValue());
  }

  private static void appendText(StringBuilder json, String text) {
    json.append('"');
    for (int place = 0; place < text.length(); place++) {
      char character = text.charAt(place);
      if (character == '"' || character == '\\') {
        json.append('\\').append(character);
      } else if (character < ' ') {
        json.append(String.format("\\u%04x", (int) character));
      } else {
        json.append(character);
      }
    }
    json.append('"');
  }
}
