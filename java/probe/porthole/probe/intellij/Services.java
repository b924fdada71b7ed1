package porthole.probe.intellij;

import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import porthole.probe.Json;

/** The services that the IDE has created by itself so far. */
final class Services {
  private final IntelliJ ide;
  private final Reflection names;

  Services(IntelliJ ide) {
    this.ide = ide;
    names = ide.names();
  }

  /** The classes marked {@code @Service}, which no descriptor declares. */
  List<Object> light(Object container) {
    Class<? extends Annotation> mark = names.type(Name.LIGHT_SERVICE).asSubclass(Annotation.class);
    return created(container).stream()
        .map(Object::getClass)
        .filter(type -> Modifier.isFinal(type.getModifiers()) && type.isAnnotationPresent(mark))
        .<Object>map(type -> Json.object(
            "class", type.getName(),
            "plugin_id", ide.pluginIdOf(type.getClassLoader())))
        .toList();
  }

  /** Null unless the IDE's own MCP server runs. Its token is never read. */
  Map<String, Object> mcpServer() {
    String wanted = Name.MCP_SERVICE.className();
    for (Object service : created(ide.application())) {
      // The newest versions make the service an interface, and add "Impl" to the name of its class.
      if (service.getClass().getName().startsWith(wanted)) {
        Reflection ofPlugin = new Reflection(service.getClass().getClassLoader());
        if (ofPlugin.fits(Name.MCP_SERVICE, service) && ofPlugin.is(Name.MCP_IS_RUNNING, service)) {
          boolean hasToken = ofPlugin.has(Name.MCP_TOKEN_FILE);
          return Json.object(
              "port", ofPlugin.get(Name.MCP_PORT, service),
              "token_file", hasToken ? ofPlugin.text(Name.MCP_TOKEN_FILE, service) : null);
        }
      }
    }
    return null;
  }

  private List<Object> created(Object container) {
    List<Object> services = new ArrayList<>();
    // Asked for no filter, the container loads no class. Told not to, it creates no service.
    Object sequence = names.get(Name.SERVICE_INSTANCES, container, false, null);
    ((Iterator<?>) names.get(Name.SEQUENCE_ITERATOR, sequence)).forEachRemaining(services::add);
    return services;
  }
}
