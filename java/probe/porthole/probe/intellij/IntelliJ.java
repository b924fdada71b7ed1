package porthole.probe.intellij;

import java.awt.Component;
import java.awt.EventQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import porthole.probe.Host;

/**
 * IntelliJ's platform, in a program that has started its application. It creates no service. A method that
 * cannot do without a name that this IDE lacks throws a Refusal, and the others answer as if there were
 * nothing to find.
 */
public final class IntelliJ {
  private final Host host;
  private final ClassLoader platformLoader;
  private final Reflection names;

  private IntelliJ(Host host, ClassLoader platformLoader) {
    this.host = host;
    this.platformLoader = platformLoader;
    names = new Reflection(platformLoader);
  }

  /** A program may hold several copies of the platform, as an IDE with a compiler does. */
  public static Optional<IntelliJ> find(Host host) {
    String manager = Name.APPLICATION.className();
    for (Class<?> loaded : host.instrumentation().getAllLoadedClasses()) {
      if (loaded.getName().equals(manager)) {
        IntelliJ ide = new IntelliJ(host, loaded.getClassLoader());
        if (orElse(null, ide::application) != null) {
          return Optional.of(ide);
        }
      }
    }
    return Optional.empty();
  }

  /** Null unless it is a plugin's class loader. */
  public String pluginIdOf(ClassLoader loader) {
    boolean isOfPlugin = names.fits(Name.LOADER_PLUGIN_ID, loader);
    return isOfPlugin ? orElse(null, () -> idText(names.get(Name.LOADER_PLUGIN_ID, loader))) : null;
  }

  /** Queues work for the UI thread, whatever dialog is open. False if the caller must use Swing's queue. */
  public boolean invokeLater(Runnable work) {
    return orElse(false, () -> {
      names.get(Name.INVOKE_LATER, application(), work, names.get(Name.ANY_MODALITY, null));
      return true;
    });
  }

  /** On the UI thread, runs work at once under the lock that listeners expect. False if it cannot. */
  public boolean runLocked(Runnable work) {
    return orElse(false, () -> {
      names.get(Name.INVOKE_AND_WAIT, application(), work, names.get(Name.ANY_MODALITY, null));
      return true;
    });
  }

  /** The components of a tool window's tabs. There are none until it has been opened. */
  public List<Component> toolWindow(String id) {
    Object manager = service(project(), Name.TOOL_WINDOW_MANAGER);
    Object window = manager == null ? null : names.get(Name.TOOL_WINDOW, manager, id);
    Object contents = window == null ? null : names.get(Name.CONTENT_MANAGER, window);
    List<Object> tabs = contents == null ? List.of() : names.list(Name.CONTENTS, contents);
    return tabs.stream().map(tab -> (Component) names.get(Name.CONTENT_COMPONENT, tab)).toList();
  }

  public List<String> toolWindowIds() {
    Object manager = service(project(), Name.TOOL_WINDOW_MANAGER);
    List<Object> ids = manager == null ? List.of() : names.list(Name.TOOL_WINDOW_IDS, manager);
    return ids.stream().map(Object::toString).sorted().toList();
  }

  public String actionText(Component button) {
    return names.fits(Name.BUTTON_PRESENTATION, button)
        ? orElse(null, () -> names.text(Name.PRESENTATION_TEXT, names.get(Name.BUTTON_PRESENTATION, button)))
        : null;
  }

  public String actionId(Component button) {
    return names.fits(Name.BUTTON_ACTION, button)
        ? orElse(null, () -> names.text(Name.ACTION_ID, actions(), names.get(Name.BUTTON_ACTION, button)))
        : null;
  }

  public String coloredText(Component component) {
    return names.fits(Name.COLORED_TEXT, component)
        ? orElse(null, () -> names.text(Name.COLORED_TEXT, component, false))
        : null;
  }

  /** The project that had the focus last, or else the first open one. Null if none is open. */
  public Object project() {
    List<Object> projects = orElse(List.of(), this::projects);
    Object focused = orElse(null, () -> {
      Object manager = service(application(), Name.FOCUS_MANAGER);
      Object frame = manager == null ? null : names.get(Name.LAST_FOCUSED_FRAME, manager);
      return frame == null ? null : names.get(Name.FRAME_PROJECT, frame);
    });
    return projects.stream().filter(open -> open == focused).findAny().orElse(first(projects));
  }

  public <T> T read(Callable<T> work) throws Exception {
    return Tasks.run(work, task -> names.get(Name.READ_ACTION, application(), task));
  }

  /** The write lock is taken on the UI thread. Work from another thread waits until no dialog is open. */
  public <T> T write(Callable<T> work) throws Exception {
    Callable<T> locked = () -> Tasks.run(work, task -> names.get(Name.WRITE_ACTION, application(), task));
    if (!host.ui().exists() || EventQueue.isDispatchThread()) {
      return locked.call();
    }
    return whenNoDialogIsOpen(locked);
  }

  /** Runs work on the UI thread where it may change files and documents, which it may not under a dialog. */
  public <T> T whenNoDialogIsOpen(Callable<T> work) throws Exception {
    Object modality = names.get(Name.NON_MODAL, null);
    return Tasks.run(work, task -> names.get(Name.INVOKE_LATER, application(), task, modality));
  }

  public Object newDisposable() {
    return names.get(Name.NEW_DISPOSABLE, null, "Porthole");
  }

  public void dispose(Object disposable) {
    names.get(Name.DISPOSE, null, disposable);
  }

  /** The platform's first, and then those of the loaded plugins and their modules. */
  public List<ClassLoader> classLoaders() {
    Set<ClassLoader> loaders = new LinkedHashSet<>(List.of(platformLoader));
    Object plugins = orElse(null, this::pluginSet);
    for (Object module : plugins == null ? List.of() : names.list(Name.LOADED_MODULES, plugins)) {
      loaders.add((ClassLoader) names.get(Name.PLUGIN_LOADER, module));
    }
    return loaders.stream().filter(Objects::nonNull).toList();
  }

  /** The jars and folders of those class loaders. */
  public List<Path> classPath() {
    return ClassPath.of(classLoaders(), names);
  }

  Reflection names() {
    return names;
  }

  Object application() {
    return names.get(Name.APPLICATION, null);
  }

  /** Null until the plugins have been read, and always in a compiler, which has none. */
  Object pluginSet() {
    return names.is(Name.PLUGINS_ARE_READY, null) ? names.getFromSingleton(Name.PLUGIN_SET) : null;
  }

  List<Object> projects() {
    Object manager = service(application(), Name.PROJECT_MANAGER);
    List<Object> open = manager == null ? new ArrayList<>() : names.list(Name.OPEN_PROJECTS, manager);
    open.removeIf(project -> names.is(Name.IS_DISPOSED, project));
    return open;
  }

  Object actions() {
    return service(application(), Name.ACTION_MANAGER);
  }

  /** Null unless the application or project has created it already. */
  Object service(Object container, Name type) {
    return container != null && names.has(type)
        ? names.get(Name.SERVICE_IF_CREATED, container, names.type(type))
        : null;
  }

  String idText(Object pluginId) {
    return pluginId == null ? null : names.text(Name.ID_TEXT, pluginId);
  }

  String idOf(Object descriptor) {
    return descriptor == null ? null : idText(names.get(Name.PLUGIN_ID, descriptor));
  }

  /** Whether a declaration with this {@code os} attribute applies on this box. */
  boolean suits(Object os) {
    return os == null || names.is(Name.SUITS_OS, os);
  }

  /** Null if the class loader does not tell. */
  Path platformJar() {
    return ClassPath.platformJar(platformLoader);
  }

  static <T> T first(List<T> items) {
    return items.isEmpty() ? null : items.get(0);
  }

  static <T> T orElse(T fallback, Supplier<T> attempt) {
    try {
      return attempt.get();
    } catch (RuntimeException failure) {
      return fallback;
    }
  }
}
