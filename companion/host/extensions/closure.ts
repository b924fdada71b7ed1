import type { Runtime, Session } from "node:inspector";

const HANDLE = "porthole.closure";

/**
 * The objects that a function has captured, read through a debugging session inside this process. The session opens
 * no port, never turns the debugger on, and has ended when this returns.
 */
export async function objectsCapturedBy(target: object): Promise<unknown[]> {
  const inspector = await import("node:inspector");
  const session = new inspector.Session();
  const found: unknown[] = [];
  // A session can name only what is global.
  Reflect.set(globalThis, Symbol.for(HANDLE), { target, found });
  try {
    session.connect();
    const reach = (field: string): string | undefined =>
      post<Runtime.EvaluateReturnType>(session, "Runtime.evaluate", {
        expression: `globalThis[Symbol.for("${HANDLE}")].${field}`,
      }).result.objectId;
    const propertiesOf = (objectId?: string): Runtime.GetPropertiesReturnType =>
      post(session, "Runtime.getProperties", { objectId, ownProperties: true });

    const scopes = propertiesOf(reach("target")).internalProperties?.find(
      ({ name }) => name === "[[Scopes]]",
    );
    const objects = propertiesOf(scopes?.value?.objectId)
      .result.filter(({ value }) => value?.description?.startsWith("Closure"))
      .flatMap(({ value }) => propertiesOf(value?.objectId).result)
      .flatMap(({ value }) =>
        value?.type === "object" && !value.subtype ? { objectId: value.objectId } : [],
      );
    post(session, "Runtime.callFunctionOn", {
      objectId: reach("found"),
      functionDeclaration: "function (...objects) { this.push(...objects); }",
      arguments: objects,
    });
    return found;
  } finally {
    Reflect.deleteProperty(globalThis, Symbol.for(HANDLE));
    session.disconnect();
  }
}

/** A session on its own thread answers before `post` returns. */
function post<Answer>(session: Session, method: string, parameters: object): Answer {
  let outcome: { error: Error | null; answer?: object } | undefined;
  session.post(method, parameters, (error, answer) => (outcome = { error, answer }));
  if (!outcome?.answer) throw outcome?.error ?? new Error(`${method} was not answered`);
  return outcome.answer as Answer;
}
