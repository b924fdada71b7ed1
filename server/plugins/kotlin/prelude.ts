const HOST = "PortholeHost";
/** The class whose `out` and `err` stand in for those of `System` in a script. */
export const HOST_CLASS = `kotlin/${HOST}`;

/**
 * The helpers, in a package that every script imports. So the script is compiled exactly as it was written, its
 * lines keep their numbers, and it may use their names for its own. Each calls the script's class loader.
 */
export function preludeFor({ isIntelliJ }: { isIntelliJ: boolean }): string {
  // Java's cast gives a type that may be used with `?.` or without.
  const typed = (name: string, type: string): string =>
    `val ${name} get() = ${isIntelliJ ? type : "Any"}::class.java.cast(${HOST}.call("${name}"))`;
  const taking = (name: string): string =>
    `fun <T> ${name}(block: () -> T): T = ${HOST}.call("${name}", Callable(block)) as T`;
  return `
package kotlin

import java.util.concurrent.Callable

object ${HOST} {
  @JvmField val out = call("out") as java.io.PrintStream
  @JvmField val err = out
  fun call(helper: String, block: Any? = null): Any? =
    (javaClass.classLoader as java.util.function.BiFunction<String, Any?, Any?>).apply(helper, block)
}

${typed("project", "com.intellij.openapi.project.Project")}
${typed("scope", "com.intellij.openapi.Disposable")}
${["read", "write", "onEdt"].map(taking).join("\n")}
fun onDispose(block: () -> Unit) { ${HOST}.call("onDispose", Callable(block)) }
`;
}
