package porthole.probe.intellij;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** Finds the XML that declared an extension, in the descriptors that the IDE keeps in memory. */
final class Declarations {
  private final IntelliJ ide;
  private final Reflection names;

  Declarations(IntelliJ ide) {
    this.ide = ide;
    names = ide.names();
  }

  /** Null until the IDE has created the extension. */
  static Object instanceOf(Object adapter, Reflection names) {
    return names.fits(Name.ADAPTER_INSTANCE, adapter) ? names.get(Name.ADAPTER_INSTANCE, adapter) : null;
  }

  /** What one descriptor declares for a point, on this operating system. */
  List<Object> in(Object descriptor, String pointName) {
    Object all = names.fits(Name.DESCRIPTOR, descriptor) ? names.get(Name.DECLARATIONS, descriptor) : null;
    List<Object> found = Reflection.copyOf(all == null ? null : ((Map<?, ?>) all).get(pointName));
    found.removeIf(declaration -> !ide.suits(names.get(Name.DECLARATION_OS, declaration)));
    return found;
  }

  /** A property may be written as a child element, as an intention's className is. Null for no element. */
  Map<Object, Object> attributesOf(Object element) {
    if (element == null) {
      return null;
    }
    Map<Object, Object> all = new LinkedHashMap<>((Map<?, ?>) names.get(Name.ELEMENT_ATTRIBUTES, element));
    for (Object child : names.list(Name.ELEMENT_CHILDREN, element)) {
      String text = names.text(Name.ELEMENT_TEXT, child);
      if (text != null && !text.isBlank()) {
        all.putIfAbsent(names.get(Name.ELEMENT_NAME, child), text);
      }
    }
    return all;
  }

  /** Each adapter's element. An adapter drops it once the extension exists, but a descriptor does not. */
  Map<Object, Object> elementsOf(List<Object> adapters, Object point) {
    String pointName = names.text(Name.POINT_NAME, point);
    Map<Object, Object> elements = new IdentityHashMap<>();
    Map<Object, List<Object>> unclaimed = new IdentityHashMap<>();
    List<Object> without = new ArrayList<>();
    for (Object adapter : adapters) {
      if (!names.type(Name.ADAPTER_ELEMENT).isInstance(adapter)) {
        continue;
      }
      List<Object> candidates =
          unclaimed.computeIfAbsent(names.get(Name.ADAPTER_PLUGIN, adapter), owner -> in(owner, pointName));
      Object element = names.get(Name.ADAPTER_ELEMENT, adapter);
      if (element == null) {
        without.add(adapter);
      } else {
        elements.put(adapter, element);
        claim(candidates, declaration -> names.get(Name.DECLARATION_ELEMENT, declaration) == element);
      }
    }
    // A bean may have changed its own fields, so those that are left over go by their order.
    List<BiPredicate<Object, Object>> rounds =
        names.fits(Name.BEAN_POINT, point)
            ? List.of(this::agreesWithBean, (adapter, declaration) -> true)
            : List.of(this::hasSameClass);
    for (BiPredicate<Object, Object> round : rounds) {
      for (Object adapter : without) {
        List<Object> candidates = unclaimed.get(names.get(Name.ADAPTER_PLUGIN, adapter));
        Predicate<Object> test = one -> hasSameId(adapter, one) && round.test(adapter, one);
        elements.computeIfAbsent(adapter, absent -> claim(candidates, test));
      }
    }
    return elements;
  }

  /** Takes the first declaration that passes out of the list, and returns its element. */
  private Object claim(List<Object> declarations, Predicate<Object> test) {
    for (int place = 0; place < declarations.size(); place++) {
      if (test.test(declarations.get(place))) {
        return names.get(Name.DECLARATION_ELEMENT, declarations.remove(place));
      }
    }
    return null;
  }

  private boolean hasSameId(Object adapter, Object declaration) {
    return Objects.equals(names.get(Name.ADAPTER_ID, adapter), names.get(Name.DECLARATION_ID, declaration));
  }

  private boolean hasSameClass(Object adapter, Object declaration) {
    return names.get(Name.ADAPTER_CLASS, adapter).equals(names.get(Name.DECLARATION_CLASS, declaration));
  }

  private boolean agreesWithBean(Object adapter, Object declaration) {
    Object bean = instanceOf(adapter, names);
    Map<Object, Object> attributes = attributesOf(names.get(Name.DECLARATION_ELEMENT, declaration));
    if (bean == null || attributes == null) {
      return attributes == null;
    }
    return attributes.keySet().stream().noneMatch(key -> differs(bean, key.toString(), attributes.get(key)));
  }

  /** The field is only compared. Its value goes nowhere. */
  private static boolean differs(Object bean, String name, Object declared) {
    try {
      Field field = bean.getClass().getField(name);
      return field.trySetAccessible() && field.get(bean) instanceof String text && !text.equals(declared);
    } catch (ReflectiveOperationException | LinkageError noSuchField) {
      return false;
    }
  }
}
