package porthole.probe;

/** A failure that the caller is meant to read. The message names the cause and the fix. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The server's error codes. */
  public enum Code {
    INVALID_INPUT,
    NOT_FOUND,
    CONFLICT,
    TOO_LARGE,
    RATE_LIMITED,
    UNAVAILABLE
  }

  private final Code code;

  public Refusal(Code code, String message) {
    super(message, null, false, false);
    this.code = code;
  }

  public Code code() {
    return code;
  }

  public static String messageOf(Throwable failure) {
    return failure instanceof Refusal ? failure.getMessage() : failure.toString();
  }
}
