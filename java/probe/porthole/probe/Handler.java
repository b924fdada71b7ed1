package porthole.probe;

/** Answers one request, on a thread of the probe, with a value that {@link Json} can write. */
@FunctionalInterface
public interface Handler {
  Object call(Params params) throws Exception;
}
