package porthole.probe.kotlin;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;

/**
 * Turns one result into what JSON can hold. It opens containers and the script's own classes. Any other
 * object gives its text, since calling its getters could create services or walk the whole IDE.
 */
final class Values {
  private static final int MAX_DEPTH = 20;
  private static final int MAX_ITEMS = 10_000;
  /** JSON's readers round a whole number that takes more. */
  private static final int MAX_EXACT_BITS = 53;
  /** About what the punctuation and a short value take. */
  private static final int VALUE_LENGTH = 8;
  private static final String CUT = "…";
  private static final Set<String> TUPLES = Set.of("kotlin.Pair", "kotlin.Triple");

  private final Predicate<Class<?>> isFromScript;
  private final Set<Object> enclosing = Collections.newSetFromMap(new IdentityHashMap<>());
  private int room;
  private boolean isCut;

  Values(Predicate<Class<?>> isFromScript, int maxLength) {
    this.isFromScript = isFromScript;
    room = maxLength;
  }

  boolean isCut() {
    return isCut;
  }

  Object of(Object value) throws ReflectiveOperationException {
    room -= VALUE_LENGTH;
    if (value == null || value.getClass().getName().equals("kotlin.Unit")) {
      return null;
    }
    if (value instanceof Boolean || value instanceof Double || value instanceof Float) {
      return value;
    }
    if (value instanceof Number || value.getClass().getName().matches("kotlin\\.U(Byte|Short|Int|Long)")) {
      return number(textOf(value));
    }
    if (value instanceof CharSequence || value instanceof Enum || value instanceof Path) {
      return textOf(value);
    }
    if (enclosing.size() >= MAX_DEPTH) {
      return cut();
    }
    if (!enclosing.add(value)) {
      return "[circular]";
    }
    try {
      return contentsOf(value);
    } finally {
      enclosing.remove(value);
    }
  }

  private Object contentsOf(Object value) throws ReflectiveOperationException {
    Class<?> type = value.getClass();
    if (value instanceof Optional<?> optional) {
      return of(optional.orElse(null));
    }
    if (value instanceof Map<?, ?> map) {
      return entries(map);
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      return entries(Collections.singletonMap(entry.getKey(), entry.getValue()));
    }
    Iterator<?> items = itemsOf(value);
    if (items != null) {
      return list(items);
    }
    boolean isOpen = isFromScript.test(type) && !type.isSynthetic() || TUPLES.contains(type.getName());
    Map<String, Object> fields = isOpen ? fieldsOf(value) : Map.of();
    return fields.isEmpty() ? textOf(value) : entries(fields);
  }

  /** Null unless it is a sequence of some kind. */
  private static Iterator<?> itemsOf(Object value) throws ReflectiveOperationException {
    if (value.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(value)).mapToObj(place -> Array.get(value, place)).iterator();
    }
    if (value instanceof Iterable<?> items) {
      return items.iterator();
    }
    if (value instanceof BaseStream<?, ?> stream) {
      return stream.iterator();
    }
    for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
      Class<?> sequence = sequenceAmong(type.getInterfaces());
      if (sequence != null) {
        return (Iterator<?>) sequence.getMethod("iterator").invoke(value);
      }
    }
    return null;
  }

  private static Class<?> sequenceAmong(Class<?>[] interfaces) {
    for (Class<?> type : interfaces) {
      boolean isIt = type.getName().equals("kotlin.sequences.Sequence");
      Class<?> found = isIt ? type : sequenceAmong(type.getInterfaces());
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private Map<String, Object> fieldsOf(Object value) throws IllegalAccessException {
    Map<String, Object> fields = new LinkedHashMap<>();
    Class<?> type = value.getClass();
    do {
      for (Field field : type.getDeclaredFields()) {
        // A name with a dollar is the compiler's, such as a reference to the script.
        if (!Modifier.isStatic(field.getModifiers()) && !field.getName().contains("$")) {
          field.setAccessible(true);
          fields.put(field.getName(), field.get(value));
        }
      }
      type = type.getSuperclass();
    } while (isFromScript.test(type));
    return fields;
  }

  private List<Object> list(Iterator<?> items) throws ReflectiveOperationException {
    List<Object> list = new ArrayList<>();
    while (items.hasNext()) {
      if (room <= 0 || list.size() >= MAX_ITEMS) {
        list.add(cut());
        break;
      }
      list.add(of(items.next()));
    }
    return list;
  }

  private Map<String, Object> entries(Map<?, ?> map) throws ReflectiveOperationException {
    Map<String, Object> entries = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      if (room <= 0 || entries.size() >= MAX_ITEMS) {
        entries.put(CUT, cut());
        break;
      }
      entries.put(textOf(entry.getKey()), of(entry.getValue()));
    }
    return entries;
  }

  private static Object number(String text) {
    if (text.matches("-?\\d{1,16}") && new BigInteger(text).abs().bitLength() <= MAX_EXACT_BITS) {
      return Long.valueOf(text);
    }
    boolean fits = text.matches("-?\\d+\\.\\d+") && text.length() <= 16;
    return fits ? new BigDecimal(text) : text;
  }

  private String textOf(Object value) {
    String text;
    try {
      // A toString() may return null.
      text = value instanceof Enum<?> constant ? constant.name() : String.valueOf(String.valueOf(value));
    } catch (Throwable failure) {
      String type = value.getClass().getName();
      text = "[%s, whose toString() threw %s]".formatted(type, failure.getClass().getName());
    }
    String kept = text.length() > Math.max(room, 0) ? text.substring(0, Math.max(room, 0)) + cut() : text;
    room -= kept.length();
    return kept;
  }

  private String cut() {
    isCut = true;
    return CUT;
  }
}
