package porthole.probe.kotlin;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import porthole.probe.Json;

/**
 * A program of its own, which never runs in the target. It keeps Kotlin's compiler warm: each line of its
 * input has one compilation's arguments, separated by NULs, and each line of its output has an outcome.
 */
public final class CompilerMain {
  private static final String COMPILER = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler";
  /** The compiler recurses once for each operand of a long expression. */
  private static final long STACK_BYTES = 64L << 20;

  private CompilerMain() {}

  public static void main(String[] unused) throws IOException {
    PrintStream answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      String[] arguments = line.split("\0");
      new Thread(null, () -> answers.println(compile(arguments)), "compile", STACK_BYTES).start();
    }
    // The input ends with the server, however that died, and even a compilation that hangs must end too.
    Runtime.getRuntime().halt(0);
  }

  private static String compile(String[] arguments) {
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    PrintStream messages = new PrintStream(said, true, StandardCharsets.UTF_8);
    String status;
    try {
      Class<?> compiler = Class.forName(COMPILER);
      status =
          compiler
              .getMethod("exec", PrintStream.class, String[].class)
              .invoke(compiler.getConstructor().newInstance(), messages, arguments)
              .toString();
    } catch (Throwable failure) {
      messages.println(failure.getCause() == null ? failure : failure.getCause());
      status = "INTERNAL_ERROR";
    }
    return Json.write(Json.object("status", status, "messages", said.toString(StandardCharsets.UTF_8)));
  }
}
