package porthole.probe;

import java.awt.ActiveEvent;
import java.awt.Toolkit;
import java.awt.event.ActionEvent;

/**
 * IntelliJ lets its model be changed only while it handles a user's event, and never in work that was queued
 * for any modality. It counts an ActionEvent as a user's, and AWT lets an ActiveEvent run itself.
 */
final class UserEvent extends ActionEvent implements ActiveEvent {
  private static final long serialVersionUID = 1;

  private final transient Runnable work;

  private UserEvent(Runnable work) {
    super(new Object(), ACTION_PERFORMED, "porthole", System.currentTimeMillis(), 0);
    this.work = work;
  }

  static void post(Runnable work) {
    Toolkit.getDefaultToolkit().getSystemEventQueue().postEvent(new UserEvent(work));
  }

  @Override
  public void dispatch() {
    work.run();
  }
}
