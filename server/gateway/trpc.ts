import {
  initTRPC,
  TRPCError,
  type TRPC_ERROR_CODE_KEY,
  type TRPCMutationProcedure,
  type TRPCQueryProcedure,
} from "@trpc/server";
import { z } from "zod";
import { type ErrorCode, PortholeError, toPortholeError } from "../kernel/errors";
import type { Tool } from "../kernel/tool";
import type { Calls, DoorContext } from "./calls";

const TRPC_CODES: Record<ErrorCode, TRPC_ERROR_CODE_KEY> = {
  invalid_input: "BAD_REQUEST",
  unauthenticated: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  too_large: "PAYLOAD_TOO_LARGE",
  rate_limited: "TOO_MANY_REQUESTS",
  internal: "INTERNAL_SERVER_ERROR",
  unavailable: "SERVICE_UNAVAILABLE",
};

const trpc = initTRPC.context<DoorContext>().create({
  // In development mode tRPC sends stack traces to the client.
  isDev: false,
  errorFormatter: ({ shape, error }) => ({
    ...shape,
    data: {
      ...shape.data,
      porthole_code: error.cause instanceof PortholeError ? error.cause.code : undefined,
    },
  }),
});

export const { router, procedure } = trpc;

interface Signature<Definition extends Tool> {
  input: z.input<Definition["input"]>;
  output: z.output<Definition["output"]>;
  meta: object;
}

type ToolProcedures<Tools extends Record<string, Tool>> = {
  [Name in keyof Tools]: Tools[Name]["effect"] extends "read"
    ? TRPCQueryProcedure<Signature<Tools[Name]>>
    : TRPCMutationProcedure<Signature<Tools[Name]>>;
};

/** `wording` is the form in which a failure is told. */
async function callTool(
  calls: Calls,
  name: string,
  input: unknown,
  context: DoorContext,
  wording: "message" | "forPeople",
): Promise<unknown> {
  try {
    return await calls.call(name, input, { ...context, door: "trpc" });
  } catch (thrown) {
    const error = toPortholeError(thrown);
    throw new TRPCError({ code: TRPC_CODES[error.code], message: error[wording], cause: error });
  }
}

/** Any tool by its name, which is the way to those that come and go. Whoever names a tool is told of tools. */
export function anyToolProcedure(calls: Calls) {
  return procedure
    .input(z.object({ name: z.string(), input: z.unknown() }))
    .mutation(({ input: { name, input }, ctx }) => callTool(calls, name, input, ctx, "message"));
}

/** A procedure for each built-in tool. `Tools` is the records that those tools were registered from. */
export function toolProcedures<Tools extends Record<string, Tool>>(calls: Calls): ToolProcedures<Tools> {
  // The dispatcher validates, so that every door refuses the same input.
  const unchecked = procedure.input((input: unknown) => input);
  const builtIn = calls.dispatcher.tools().filter(({ name }) => !name.includes("__"));
  const entries = builtIn.map(({ name, effect }) => {
    const call = ({ input, ctx }: { input: unknown; ctx: DoorContext }): Promise<unknown> =>
      callTool(calls, name, input, ctx, ctx.isByHand ? "forPeople" : "message");
    return [name, effect === "read" ? unchecked.query(call) : unchecked.mutation(call)];
  });
  return Object.fromEntries(entries) as ToolProcedures<Tools>;
}
