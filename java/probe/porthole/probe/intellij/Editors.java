package porthole.probe.intellij;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import porthole.probe.Check;
import porthole.probe.Feature;
import porthole.probe.Handler;
import porthole.probe.Host;
import porthole.probe.Json;
import porthole.probe.Params;
import porthole.probe.Refusal;

/** IntelliJ's editors and the state of its indexes. Lines and columns count from 0 here, as in its API. */
public final class Editors implements Feature {
  private final Host host;

  public Editors(Host host) {
    this.host = host;
  }

  @Override
  public Map<String, Handler> methods() {
    return Map.of(
        "intellij.projects", params -> projects(),
        "intellij.tabs", params -> onUiThread(this::tabs),
        "intellij.active_editor", params -> onUiThread(() -> activeEditor(params.integer("max_selection"))),
        "intellij.open_file", this::open);
  }

  @Override
  public boolean needsWholeIde() {
    return true;
  }

  @Override
  public List<Check> checks() {
    if (host.intelliJ().isEmpty()) {
      return List.of();
    }
    return List.of(
        Check.of("Indexing", () -> projects().size() + " open projects."),
        Check.of("Editor tabs", () -> onUiThread(this::tabs).size() + " tabs."),
        Check.of("Active editor", () -> onUiThread(() -> activeEditor(0)).isEmpty() ? "None." : "Read."),
        Check.of("Opening a file", () -> {
          List.of(Name.FILE_MANAGER, Name.FIND_FILE, Name.FILE_POSITION, Name.OPEN_EDITOR, Name.NON_MODAL)
              .forEach(ide().names()::type);
          return "Its methods exist. No file was opened.";
        }),
        Check.of("Tool windows", () -> onUiThread(() -> {
          List<String> ids = ide().toolWindowIds();
          long filled = ids.stream().filter(id -> !ide().toolWindow(id).isEmpty()).count();
          return filled + " of " + ids.size() + " have content.";
        })),
        Check.of("Buttons and labels", () -> {
          List.of(Name.BUTTON_ACTION, Name.BUTTON_PRESENTATION, Name.PRESENTATION_TEXT, Name.COLORED_TEXT)
              .forEach(ide().names()::type);
          return "Their methods exist.";
        }));
  }

  /** It needs no lock, so it answers while the UI thread is stuck. */
  private List<Object> projects() {
    IntelliJ ide = ide();
    Reflection names = ide.names();
    Object current = ide.project();
    List<Object> rows = new ArrayList<>();
    for (Object project : ide.projects()) {
      Object indexes = ide.service(project, Name.DUMB_SERVICE);
      rows.add(Json.object(
          "name", names.text(Name.PROJECT_NAME, project),
          "path", names.text(Name.PROJECT_PATH, project),
          "is_current", project == current,
          "is_open", indexes != null && names.is(Name.IS_INITIALISED, project),
          "is_indexing", indexes != null && names.is(Name.IS_DUMB, indexes)));
    }
    return rows;
  }

  private List<Object> tabs() {
    IntelliJ ide = ide();
    Reflection names = ide.names();
    Object documents = ide.service(ide.application(), Name.DOCUMENT_MANAGER);
    Object current = ide.project();
    List<Object> rows = new ArrayList<>();
    for (Object project : ide.projects()) {
      Object editors = editorsOf(project);
      if (editors == null) {
        continue;
      }
      Object selected = IntelliJ.first(names.list(Name.SELECTED_FILES, editors));
      for (Object file : names.list(Name.OPEN_FILES, editors)) {
        rows.add(Json.object(
            "path", names.text(Name.FILE_PATH, file),
            "active", project == current && file.equals(selected),
            "modified", documents != null && names.is(Name.IS_MODIFIED, documents, file),
            "project", names.text(Name.PROJECT_NAME, project)));
      }
    }
    return rows;
  }

  private Map<String, Object> activeEditor(int maxSelection) {
    Reflection names = ide().names();
    Object editors = editorsOf(ide().project());
    Object file = editors == null ? null : IntelliJ.first(names.list(Name.SELECTED_FILES, editors));
    if (file == null) {
      return Map.of();
    }
    // A picture or a diagram has a tab, and no caret.
    Object editor = names.get(Name.SELECTED_EDITOR, editors);
    if (editor == null) {
      return Json.object("path", names.text(Name.FILE_PATH, file));
    }
    Object caret = names.get(Name.CARET_POSITION, names.get(Name.CARET, editor));
    String selection = names.text(Name.SELECTED_TEXT, names.get(Name.SELECTION, editor));
    boolean isCut = selection != null && selection.length() > maxSelection;
    return Json.object(
        "path", names.text(Name.FILE_PATH, file),
        "line", names.get(Name.LINE, caret),
        "column", names.get(Name.COLUMN, caret),
        "selection", isCut ? selection.substring(0, maxSelection) : selection,
        "selection_truncated", isCut ? true : null);
  }

  private Object open(Params params) throws Exception {
    IntelliJ ide = ide();
    Reflection names = ide.names();
    String projectPath = params.string("project_path");
    Object project =
        ide.projects().stream()
            .filter(open -> Objects.equals(names.text(Name.PROJECT_PATH, open), projectPath))
            .findFirst()
            .orElseThrow(() -> new Refusal(Refusal.Code.CONFLICT, "The project was closed meanwhile."));
    // A refresh reads the disk, and so is kept off the UI thread.
    String path = params.string("path");
    Object file = names.get(Name.FIND_FILE, names.get(Name.FILE_MANAGER, null), "file://" + path);
    if (file == null) {
      throw new Refusal(Refusal.Code.NOT_FOUND, "The IDE cannot find " + path + ".");
    }
    return ide.whenNoDialogIsOpen(() -> {
      Object editors = editorsOf(project);
      if (editors == null) {
        throw new Refusal(Refusal.Code.CONFLICT, "The project is still opening. Try again in a moment.");
      }
      int line = params.integer("line");
      Object position = names.get(Name.FILE_POSITION, null, project, file, line, params.integer("column"));
      return !names.list(Name.OPEN_EDITOR, editors, position, true).isEmpty();
    });
  }

  private Object editorsOf(Object project) {
    ide().names().type(Name.EDITOR_MANAGER);
    return ide().service(project, Name.EDITOR_MANAGER);
  }

  private <T> T onUiThread(Callable<T> work) throws Exception {
    IntelliJ ide = ide();
    return host.ui().call(() -> ide.read(work));
  }

  private IntelliJ ide() {
    String message = "This JVM runs no IntelliJ-based IDE, or the IDE is still starting.";
    return host.intelliJ().orElseThrow(() -> new Refusal(Refusal.Code.CONFLICT, message));
  }
}
