package porthole.probe.intellij;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import porthole.probe.Refusal;

/** Finds the table's names in one class loader, and uses them. Finding one initialises no class. */
final class Reflection {
  private final ClassLoader loader;
  /** Each value is a Class, a Field, a Method or a Constructor. */
  private final Map<Name, Optional<Object>> found = new ConcurrentHashMap<>();

  Reflection(ClassLoader loader) {
    this.loader = loader;
  }

  boolean has(Name name) {
    return find(name).isPresent();
  }

  /** The class that is named, or that declares the member that is. */
  Class<?> type(Name name) {
    Object target = require(name);
    return target instanceof Member member ? member.getDeclaringClass() : (Class<?>) target;
  }

  /** Whether the object is of the named class, or has the named member. */
  boolean fits(Name name, Object object) {
    return has(name) && type(name).isInstance(object);
  }

  /** Reads the field, or calls the method or constructor. The owner is null for a static one. */
  Object get(Name name, Object owner, Object... arguments) {
    Object target = require(name);
    try {
      if (target instanceof Field field) {
        return field.get(owner);
      }
      if (target instanceof Method method) {
        return method.invoke(owner, arguments);
      }
      return ((Constructor<?>) target).newInstance(arguments);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
      Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
      throw unavailable(name.forms().get(0) + " failed with " + cause + ".");
    }
  }

  /** Calls a method of a Kotlin {@code object}, which some versions make static and others do not. */
  Object getFromSingleton(Name name, Object... arguments) {
    try {
      return get(name, type(name).getField("INSTANCE").get(null), arguments);
    } catch (ReflectiveOperationException failure) {
      throw unavailable(name.className() + " is not a Kotlin object in this IDE.");
    }
  }

  String text(Name name, Object owner, Object... arguments) {
    Object value = get(name, owner, arguments);
    return value == null ? null : value.toString();
  }

  boolean is(Name name, Object owner, Object... arguments) {
    return Boolean.TRUE.equals(get(name, owner, arguments));
  }

  List<Object> list(Name name, Object owner, Object... arguments) {
    return copyOf(get(name, owner, arguments));
  }

  /** A copy of an array or a collection, which the IDE may go on changing. Null counts as empty. */
  static List<Object> copyOf(Object items) {
    if (items == null) {
      return new ArrayList<>();
    }
    return new ArrayList<>(items instanceof Object[] array ? Arrays.asList(array) : (Collection<?>) items);
  }

  private Object require(Name name) {
    return find(name).orElseThrow(() -> unavailable("This IDE has no " + name.forms().get(0) + "."));
  }

  private static Refusal unavailable(String message) {
    return new Refusal(Refusal.Code.UNAVAILABLE, message);
  }

  private Optional<Object> find(Name name) {
    // Not computeIfAbsent, which would hold a lock while the IDE's class loader takes its own.
    if (!found.containsKey(name)) {
      found.put(name, name.forms().stream().flatMap(form -> lookUp(form).stream()).findFirst());
    }
    return found.get(name);
  }

  private Optional<Object> lookUp(String form) {
    String[] parts = form.split("#");
    try {
      Class<?> type = Class.forName(parts[0], false, loader);
      if (parts.length == 1) {
        return Optional.of(type);
      }
      AccessibleObject member = parts[1].endsWith(")") ? executable(type, parts[1]) : field(type, parts[1]);
      member.setAccessible(true);
      return Optional.of(member);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError absent) {
      return Optional.empty();
    }
  }

  /** A search of the private fields loads their types too, and fails if a jar was stripped of one. */
  private static Field field(Class<?> type, String name) throws NoSuchFieldException {
    try {
      return type.getField(name);
    } catch (NoSuchFieldException notPublic) {
      return type.getDeclaredField(name);
    }
  }

  private static Executable executable(Class<?> type, String signature) throws NoSuchMethodException {
    Executable[] candidates = signature.startsWith("new(") ? type.getConstructors() : type.getMethods();
    for (Executable candidate : candidates) {
      String parameters =
          Arrays.stream(candidate.getParameterTypes())
              .map(parameter -> parameter.getName().substring(parameter.getName().lastIndexOf('.') + 1))
              .collect(Collectors.joining(",", "(", ")"));
      if (signature.equals((candidate instanceof Method ? candidate.getName() : "new") + parameters)) {
        return candidate;
      }
    }
    throw new NoSuchMethodException(signature);
  }
}
