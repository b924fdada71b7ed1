package porthole.probe.intellij;

import java.util.List;
import java.util.stream.Stream;

/**
 * Every class, method and field of IntelliJ that the probe reaches by reflection.
 *
 * <p>A name is written {@code Class}, {@code Class#field}, {@code Class#method(Parameter)} or {@code
 * Class#new(Parameter)}. A leading dot stands for {@code com.intellij.}. Where versions differ, each form is
 * listed, and the first that the IDE has is used.
 */
enum Name {
  APPLICATION(Seen.BOTH, ".openapi.application.ApplicationManager#getApplication()"),
  INVOKE_LATER(Seen.BOTH, ".openapi.application.Application#invokeLater(Runnable,ModalityState)"),
  INVOKE_AND_WAIT(Seen.BOTH, ".openapi.application.Application#invokeAndWait(Runnable,ModalityState)"),
  READ_ACTION(Seen.BOTH, ".openapi.application.Application#runReadAction(Runnable)"),
  WRITE_ACTION(Seen.BOTH, ".openapi.application.Application#runWriteAction(Runnable)"),
  ANY_MODALITY(Seen.BOTH, ".openapi.application.ModalityState#any()"),
  NON_MODAL(Seen.KOTLIN, ".openapi.application.ModalityState#nonModal()"),
  NEW_DISPOSABLE(Seen.BOTH, ".openapi.util.Disposer#newDisposable(String)"),
  DISPOSE(Seen.BOTH, ".openapi.util.Disposer#dispose(Disposable)"),
  LOADER_FILES(Seen.KOTLIN, ".util.lang.UrlClassLoader#getFiles()"),
  LOADER_PLUGIN_ID(Seen.KOTLIN, ".ide.plugins.cl.PluginAwareClassLoader#getPluginId()"),

  PLUGINS_ARE_READY(Seen.KOTLIN, ".ide.plugins.PluginManagerCore#arePluginsInitialized()"),
  PLUGIN_SET(Seen.KOTLIN, ".ide.plugins.PluginManagerCore#getPluginSet()"),
  IS_DISABLED(Seen.KOTLIN, ".ide.plugins.PluginManagerCore#isDisabled(PluginId)"),
  LOADING_ERROR(Seen.KOTLIN,
      ".ide.plugins.PluginManagerCore#getLoadingError(PluginId)",
      ".ide.plugins.PluginManagerCore#getPluginNonLoadReason(PluginId)"),
  LOADING_ERROR_TEXT(Seen.KOTLIN,
      ".ide.plugins.PluginLoadingError#getShortMessage()",
      ".ide.plugins.PluginNonLoadReason#getShortMessage()"),
  ALL_PLUGINS(Seen.KOTLIN, ".ide.plugins.PluginSet#allPlugins"),
  LOADED_MODULES(Seen.KOTLIN, ".ide.plugins.PluginSet#getEnabledModules()"),

  ID_TEXT(Seen.BOTH, ".openapi.extensions.PluginId#getIdString()"),
  PLUGIN_ID(Seen.BOTH, ".openapi.extensions.PluginDescriptor#getPluginId()"),
  PLUGIN_LOADER(Seen.BOTH, ".openapi.extensions.PluginDescriptor#getPluginClassLoader()"),
  /** The method reads the product's name from a resource, and throws in a compiler, which has none. */
  PLUGIN_NAME(Seen.KOTLIN,
      ".ide.plugins.IdeaPluginDescriptorImpl#name",
      ".openapi.extensions.PluginDescriptor#getName()"),
  PLUGIN_VERSION(Seen.KOTLIN, ".openapi.extensions.PluginDescriptor#getVersion()"),
  PLUGIN_VENDOR(Seen.KOTLIN, ".openapi.extensions.PluginDescriptor#getVendor()"),
  PLUGIN_PATH(Seen.KOTLIN, ".openapi.extensions.PluginDescriptor#getPluginPath()"),
  PLUGIN_IS_BUNDLED(Seen.KOTLIN, ".openapi.extensions.PluginDescriptor#isBundled()"),
  PLUGIN_SINCE(Seen.KOTLIN, ".openapi.extensions.PluginDescriptor#getSinceBuild()"),
  PLUGIN_UNTIL(Seen.KOTLIN, ".openapi.extensions.PluginDescriptor#getUntilBuild()"),
  DESCRIPTOR(Seen.BOTH, ".ide.plugins.IdeaPluginDescriptorImpl"),
  DESCRIPTOR_FILE(Seen.KOTLIN, ".ide.plugins.IdeaPluginDescriptorImpl#getDescriptorPath()"),
  ALIASES(Seen.KOTLIN,
      ".ide.plugins.IdeaPluginDescriptorImpl#getPluginAliases()",
      ".ide.plugins.IdeaPluginDescriptorImpl#pluginAliases",
      ".ide.plugins.IdeaPluginDescriptorImpl#modules"),
  DEPENDS(Seen.KOTLIN, ".ide.plugins.IdeaPluginDescriptorImpl#getDependencies()"),
  DEPENDS_ID(Seen.KOTLIN, ".ide.plugins.IdeaPluginDependency#getPluginId()"),
  DEPENDS_IS_OPTIONAL(Seen.KOTLIN, ".ide.plugins.IdeaPluginDependency#isOptional()"),
  DEPENDS_DESCRIPTOR(Seen.KOTLIN,
      ".ide.plugins.PluginDependency#subDescriptor",
      ".ide.plugins.PluginDependency#getSubDescriptor()"),
  DEPENDENCIES(Seen.KOTLIN,
      ".ide.plugins.IdeaPluginDescriptorImpl#dependencies",
      ".ide.plugins.IdeaPluginDescriptorImpl#getModuleDependencies()"),
  DEPENDENCIES_PLUGINS(Seen.KOTLIN,
      ".ide.plugins.ModuleDependenciesDescriptor#plugins",
      ".ide.plugins.ModuleDependencies#plugins"),
  /** The newest versions have no such wrapper, and list the ids themselves. */
  REFERENCED_ID(Seen.KOTLIN,
      ".ide.plugins.ModuleDependenciesDescriptor$PluginReference#id",
      ".ide.plugins.ModuleDependencies$PluginReference#id"),

  APPLICATION_PART(Seen.KOTLIN, ".ide.plugins.IdeaPluginDescriptorImpl#appContainerDescriptor"),
  PROJECT_PART(Seen.KOTLIN, ".ide.plugins.IdeaPluginDescriptorImpl#projectContainerDescriptor"),
  MODULE_PART(Seen.KOTLIN, ".ide.plugins.IdeaPluginDescriptorImpl#moduleContainerDescriptor"),
  PART_SERVICES(Seen.KOTLIN, ".ide.plugins.ContainerDescriptor#getServices()"),
  PART_LISTENERS(Seen.KOTLIN,
      ".ide.plugins.ContainerDescriptor#listeners",
      ".ide.plugins.ContainerDescriptor#getListeners()"),
  PART_POINTS(Seen.KOTLIN, ".ide.plugins.ContainerDescriptor#extensionPoints"),
  SUITS_OS(Seen.KOTLIN, ".openapi.extensions.ExtensionDescriptor$Os#isSuitableForOs()"),

  SERVICE_INTERFACE(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#serviceInterface"),
  SERVICE_CLASS(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#serviceImplementation"),
  SERVICE_TEST_CLASS(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#testServiceImplementation"),
  SERVICE_HEADLESS_CLASS(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#headlessImplementation"),
  SERVICE_OVERRIDES(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#overrides"),
  SERVICE_SCHEMA_KEY(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#configurationSchemaKey"),
  SERVICE_PRELOAD(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#preload"),
  SERVICE_CLIENT(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#client"),
  SERVICE_OS(Seen.KOTLIN, ".openapi.components.ServiceDescriptor#os"),
  LIGHT_SERVICE(Seen.KOTLIN, ".openapi.components.Service"),
  SERVICE_IF_CREATED(Seen.KOTLIN, ".openapi.components.ComponentManager#getServiceIfCreated(Class)"),
  SERVICE_INSTANCES(Seen.SOURCE,
      ".openapi.components.ComponentManagerEx#instances(boolean,Function1)",
      ".serviceContainer.ComponentManagerImpl#instances(boolean,Function1)"),
  SEQUENCE_ITERATOR(Seen.KOTLIN, "kotlin.sequences.Sequence#iterator()"),

  LISTENER_TOPIC(Seen.KOTLIN, ".util.messages.ListenerDescriptor#topicClassName"),
  LISTENER_CLASS(Seen.KOTLIN, ".util.messages.ListenerDescriptor#listenerClassName"),
  LISTENER_IN_TESTS(Seen.KOTLIN, ".util.messages.ListenerDescriptor#activeInTestMode"),
  LISTENER_IN_HEADLESS(Seen.KOTLIN, ".util.messages.ListenerDescriptor#activeInHeadlessMode"),
  LISTENER_OS(Seen.KOTLIN, ".util.messages.ListenerDescriptor#os"),

  EXTENSION_AREA(Seen.KOTLIN, ".openapi.extensions.AreaInstance#getExtensionArea()"),
  AREA_POINTS(Seen.KOTLIN, ".openapi.extensions.impl.ExtensionsAreaImpl#getNameToPointMap()"),
  BEAN_POINT(Seen.KOTLIN, ".openapi.extensions.impl.BeanExtensionPoint"),
  POINT_NAME(Seen.KOTLIN, ".openapi.extensions.impl.ExtensionPointImpl#name"),
  POINT_CLASS(Seen.KOTLIN, ".openapi.extensions.impl.ExtensionPointImpl#className"),
  POINT_IS_DYNAMIC(Seen.KOTLIN, ".openapi.extensions.impl.ExtensionPointImpl#isDynamic()"),
  POINT_PLUGIN(Seen.KOTLIN, ".openapi.extensions.impl.ExtensionPointImpl#getPluginDescriptor()"),
  /** Not getSortedAdapters(), which takes the point's lock and sorts in place. */
  POINT_ADAPTERS(Seen.KOTLIN, ".openapi.extensions.impl.ExtensionPointImpl#adapters"),
  ADAPTER_PLUGIN(Seen.KOTLIN, ".openapi.extensions.impl.ExtensionComponentAdapter#pluginDescriptor"),
  ADAPTER_CLASS(Seen.BOTH, ".openapi.extensions.impl.ExtensionComponentAdapter#getAssignableToClassName()"),
  ADAPTER_ID(Seen.BOTH, ".openapi.extensions.impl.ExtensionComponentAdapter#getOrderId()"),
  ADAPTER_ELEMENT(Seen.KOTLIN, ".openapi.extensions.impl.XmlExtensionAdapter#extensionElement"),
  ADAPTER_INSTANCE(Seen.KOTLIN, ".openapi.extensions.impl.XmlExtensionAdapter#extensionInstance"),
  CODE_ADAPTER_INSTANCE(Seen.KOTLIN, ".openapi.extensions.impl.ObjectComponentAdapter#instance"),

  DECLARED_POINT_NAME(Seen.KOTLIN,
      ".openapi.extensions.ExtensionPointDescriptor#getQualifiedName(PluginDescriptor)"),
  DECLARED_POINT_CLASS(Seen.KOTLIN, ".openapi.extensions.ExtensionPointDescriptor#className"),
  DECLARED_POINT_IS_BEAN(Seen.KOTLIN, ".openapi.extensions.ExtensionPointDescriptor#isBean"),
  DECLARED_POINT_IS_DYNAMIC(Seen.KOTLIN, ".openapi.extensions.ExtensionPointDescriptor#isDynamic"),
  DECLARATIONS(Seen.KOTLIN,
      ".ide.plugins.IdeaPluginDescriptorImpl#epNameToExtensions",
      ".ide.plugins.IdeaPluginDescriptorImpl#extensions"),
  DECLARATION_CLASS(Seen.KOTLIN, ".openapi.extensions.ExtensionDescriptor#implementation"),
  DECLARATION_ID(Seen.KOTLIN, ".openapi.extensions.ExtensionDescriptor#orderId"),
  DECLARATION_OS(Seen.KOTLIN, ".openapi.extensions.ExtensionDescriptor#os"),
  DECLARATION_ELEMENT(Seen.KOTLIN, ".openapi.extensions.ExtensionDescriptor#element"),
  ELEMENT_NAME(Seen.KOTLIN, ".util.xml.dom.XmlElement#name"),
  ELEMENT_ATTRIBUTES(Seen.KOTLIN, ".util.xml.dom.XmlElement#attributes"),
  ELEMENT_CHILDREN(Seen.KOTLIN, ".util.xml.dom.XmlElement#children"),
  ELEMENT_TEXT(Seen.KOTLIN, ".util.xml.dom.XmlElement#content"),

  ACTION_MANAGER(Seen.DEBIAN, ".openapi.actionSystem.ActionManager"),
  ACTION_ID(Seen.DEBIAN, ".openapi.actionSystem.ActionManager#getId(AnAction)"),
  ACTION_IDS(Seen.DEBIAN,
      ".openapi.actionSystem.ActionManager#getActionIdList(String)",
      ".openapi.actionSystem.ActionManager#getActionIds(String)"),
  PLUGIN_ACTIONS(Seen.SOURCE, ".openapi.actionSystem.ex.ActionManagerEx#getPluginActions(PluginId)"),
  BUTTON_ACTION(Seen.SOURCE, ".openapi.actionSystem.impl.ActionButton#getAction()"),
  BUTTON_PRESENTATION(Seen.SOURCE, ".openapi.actionSystem.impl.ActionButton#myPresentation"),
  PRESENTATION_TEXT(Seen.DEBIAN, ".openapi.actionSystem.Presentation#getText()"),
  COLORED_TEXT(Seen.SOURCE, ".ui.SimpleColoredComponent#getCharSequence(boolean)"),

  PROJECT_MANAGER(Seen.DEBIAN, ".openapi.project.ProjectManager"),
  OPEN_PROJECTS(Seen.DEBIAN, ".openapi.project.ProjectManager#getOpenProjects()"),
  PROJECT_NAME(Seen.BOTH, ".openapi.project.Project#getName()"),
  PROJECT_PATH(Seen.BOTH, ".openapi.project.Project#getBasePath()"),
  IS_DISPOSED(Seen.BOTH, ".openapi.components.ComponentManager#isDisposed()"),
  IS_INITIALISED(Seen.BOTH, ".openapi.project.Project#isInitialized()"),
  DUMB_SERVICE(Seen.BOTH, ".openapi.project.DumbService"),
  IS_DUMB(Seen.BOTH, ".openapi.project.DumbService#isDumb()"),
  FOCUS_MANAGER(Seen.SOURCE, ".openapi.wm.IdeFocusManager"),
  LAST_FOCUSED_FRAME(Seen.SOURCE, ".openapi.wm.IdeFocusManager#getLastFocusedFrame()"),
  FRAME_PROJECT(Seen.SOURCE, ".openapi.wm.IdeFrame#getProject()"),
  TOOL_WINDOW_MANAGER(Seen.SOURCE, ".openapi.wm.ToolWindowManager"),
  TOOL_WINDOW_IDS(Seen.SOURCE, ".openapi.wm.ToolWindowManager#getToolWindowIds()"),
  TOOL_WINDOW(Seen.SOURCE, ".openapi.wm.ToolWindowManager#getToolWindow(String)"),
  /** Not getContentManager(), which makes the tool window's factory build its content. */
  CONTENT_MANAGER(Seen.SOURCE, ".openapi.wm.ToolWindow#getContentManagerIfCreated()"),
  CONTENTS(Seen.SOURCE, ".ui.content.ContentManager#getContents()"),
  CONTENT_COMPONENT(Seen.SOURCE, ".ui.content.Content#getComponent()"),

  EDITOR_MANAGER(Seen.SOURCE, ".openapi.fileEditor.FileEditorManager"),
  OPEN_FILES(Seen.SOURCE, ".openapi.fileEditor.FileEditorManager#getOpenFiles()"),
  SELECTED_FILES(Seen.SOURCE, ".openapi.fileEditor.FileEditorManager#getSelectedFiles()"),
  SELECTED_EDITOR(Seen.SOURCE, ".openapi.fileEditor.FileEditorManager#getSelectedTextEditor()"),
  FILE_POSITION(Seen.SOURCE, ".openapi.fileEditor.OpenFileDescriptor#new(Project,VirtualFile,int,int)"),
  OPEN_EDITOR(Seen.SOURCE, ".openapi.fileEditor.FileEditorManager#openEditor(OpenFileDescriptor,boolean)"),
  DOCUMENT_MANAGER(Seen.BOTH, ".openapi.fileEditor.FileDocumentManager"),
  IS_MODIFIED(Seen.BOTH, ".openapi.fileEditor.FileDocumentManager#isFileModified(VirtualFile)"),
  FILE_MANAGER(Seen.BOTH, ".openapi.vfs.VirtualFileManager#getInstance()"),
  FIND_FILE(Seen.BOTH, ".openapi.vfs.VirtualFileManager#refreshAndFindFileByUrl(String)"),
  FILE_PATH(Seen.BOTH, ".openapi.vfs.VirtualFile#getPath()"),
  CARET(Seen.DEBIAN, ".openapi.editor.Editor#getCaretModel()"),
  CARET_POSITION(Seen.DEBIAN, ".openapi.editor.CaretModel#getLogicalPosition()"),
  LINE(Seen.DEBIAN, ".openapi.editor.LogicalPosition#line"),
  COLUMN(Seen.DEBIAN, ".openapi.editor.LogicalPosition#column"),
  SELECTION(Seen.DEBIAN, ".openapi.editor.Editor#getSelectionModel()"),
  SELECTED_TEXT(Seen.DEBIAN, ".openapi.editor.SelectionModel#getSelectedText()"),

  // These belong to the class loader of the plugin com.intellij.mcpServer, since 2025.2.
  MCP_SERVICE(Seen.SOURCE, ".mcpserver.impl.McpServerService"),
  MCP_IS_RUNNING(Seen.SOURCE, ".mcpserver.impl.McpServerService#isRunning()"),
  MCP_PORT(Seen.SOURCE, ".mcpserver.impl.McpServerService#getPort()"),
  /** Only the versions that ask for a token have it. */
  MCP_TOKEN_FILE(Seen.SOURCE, ".mcpserver.impl.McpServerService#getGlobalAuthTokenFile()");

  /** Where a name was confirmed. A test holds each of these claims against the jars. */
  enum Seen {
    /** In the platform core that Kotlin 2.3's compiler embeds. */
    KOTLIN,
    /** In Debian's jars of IntelliJ 2018.3. */
    DEBIAN,
    BOTH,
    /** In neither's jars, and only read in the source of JetBrains/intellij-community. */
    SOURCE
  }

  private final Seen seen;
  private final List<String> forms;

  Name(Seen seen, String... forms) {
    this.seen = seen;
    this.forms = Stream.of(forms).map(form -> form.startsWith(".") ? "com.intellij" + form : form).toList();
  }

  Seen seen() {
    return seen;
  }

  /** The class of its first form. */
  String className() {
    return forms.get(0).split("#")[0];
  }

  List<String> forms() {
    return forms;
  }
}
