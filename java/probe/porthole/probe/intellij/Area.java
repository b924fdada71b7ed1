package porthole.probe.intellij;

import java.util.Locale;

/** What holds points, services and listeners. */
enum Area {
  APPLICATION(Name.APPLICATION_PART),
  PROJECT(Name.PROJECT_PART),
  MODULE(Name.MODULE_PART);

  private final Name declarations;

  Area(Name declarations) {
    this.declarations = declarations;
  }

  /** The field of a plugin's descriptor with what it declares for this area. */
  Name declarations() {
    return declarations;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
