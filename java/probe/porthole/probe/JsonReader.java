package porthole.probe;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the server's requests, which are JSON with no white space between its tokens. */
final class JsonReader {
  private final String json;
  private int place;

  private JsonReader(String json) {
    this.json = json;
  }

  static Params read(String json) {
    return new Params((Map<?, ?>) new JsonReader(json).value());
  }

  private Object value() {
    if (skip("{")) {
      Map<Object, Object> object = new LinkedHashMap<>();
      while (!skip("}")) {
        Object key = value();
        skip(":");
        object.put(key, value());
        skip(",");
      }
      return object;
    }
    if (skip("[")) {
      List<Object> items = new ArrayList<>();
      while (!skip("]")) {
        items.add(value());
        skip(",");
      }
      return items;
    }
    return skip("\"") ? text() : word();
  }

  private String text() {
    StringBuilder text = new StringBuilder();
    for (char character = next(); character != '"'; character = next()) {
      text.append(character == '\\' ? escaped() : character);
    }
    return text.toString();
  }

  private char escaped() {
    char letter = next();
    if (letter != 'u') {
      return "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(letter));
    }
    place += 4;
    return (char) Integer.parseInt(json, place - 4, place, 16);
  }

  private Object word() {
    int start = place;
    while (",]}".indexOf(json.charAt(place)) < 0) {
      place++;
    }
    String word = json.substring(start, place);
    return switch (word) {
      case "null" -> null;
      case "true", "false" -> Boolean.valueOf(word);
      default -> Double.valueOf(word);
    };
  }

  private char next() {
    return json.charAt(place++);
  }

  private boolean skip(String token) {
    boolean isNext = json.startsWith(token, place);
    if (isNext) {
      place += token.length();
    }
    return isNext;
  }
}
