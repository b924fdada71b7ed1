package porthole.probe;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Semaphore;

/** The probe's socket. A connection carries one line of JSON in, and one answer out. */
final class Listener {
  private static final int MAX_AT_ONCE = 64;

  private final Host host;
  private final Map<String, Handler> methods;
  private final ServerSocketChannel channel;
  private final Path file;
  private final Semaphore room = new Semaphore(MAX_AT_ONCE);

  /** The socket's folder is one that only this account can enter. */
  Listener(Host host, Map<String, Handler> methods, Path socket) throws IOException {
    this.host = host;
    this.methods = methods;
    channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      channel.bind(UnixDomainSocketAddress.of(socket));
      // A long path is given through a link that does not last.
      file = socket.toRealPath();
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    } catch (IOException failure) {
      channel.close();
      throw failure;
    }
  }

  boolean isReachable() {
    return channel.isOpen() && Files.exists(file);
  }

  void close() throws IOException {
    channel.close();
  }

  void serve() {
    try (channel) {
      while (true) {
        room.acquire();
        SocketChannel connection = channel.accept();
        host.newThread("call", () -> converse(connection)).start();
      }
    } catch (IOException | InterruptedException closed) {
      // The probe has been detached, or will be now that it cannot be reached.
    }
  }

  private void converse(SocketChannel connection) {
    try (connection) {
      String request = new BufferedReader(Channels.newReader(connection, StandardCharsets.UTF_8)).readLine();
      byte[] answer = answer(request).getBytes(StandardCharsets.UTF_8);
      // A channel closes when an interrupted thread writes to it.
      Thread.interrupted();
      Channels.newOutputStream(connection).write(answer);
    } catch (IOException callerLeft) {
      // Nobody waits for the answer.
    } finally {
      room.release();
    }
  }

  private String answer(String line) {
    try {
      Params request = JsonReader.read(line);
      Handler handler = methods.get(request.string("method"));
      if (handler == null) {
        String message = "This Java runtime lacks a module for that. `porthole doctor --ide PID` says which.";
        throw new Refusal(Refusal.Code.UNAVAILABLE, message);
      }
      return Json.write(Json.object("result", handler.call(request.object("params"))));
    } catch (Throwable failure) {
      Refusal.Code code = failure instanceof Refusal refusal ? refusal.code() : Refusal.Code.UNAVAILABLE;
      String name = code.name().toLowerCase(Locale.ROOT);
      Object error = Json.object("code", name, "message", Refusal.messageOf(failure));
      return Json.write(Json.object("error", error));
    }
  }
}
