"use client";

import { type ReactNode, useActionState, useState } from "react";
import { type Proof, signIn } from "../api/session";
import { Button } from "../ui/button";
import { Code } from "../ui/code";
import { Field, FormError, Input } from "../ui/field";
import { useHydrated } from "../ui/use-hydrated";
import { Entrance } from "./entrance";

const LINK_ENDED = "This link has ended: it has been used, has expired or was revoked. Get a new one.";

/** Stands in for any page that was asked for without a credential, so it relies on no route and no tool. */
export function SignIn({ notice }: { notice?: string }): ReactNode {
  const hydrated = useHydrated();
  const [withToken, setWithToken] = useState(false);
  const linkFailed = hydrated && new URLSearchParams(location.search).get("error") === "link";
  const problem = linkFailed ? LINK_ENDED : notice;

  return (
    <Entrance title="Sign in to Porthole">
      {problem && <FormError>{problem}</FormError>}
      {/* Text typed before the page is live would be lost. */}
      <fieldset disabled={!hydrated} className="flex min-w-0 flex-col gap-2">
        {withToken ? <TokenForm /> : <PasswordForm />}
        <Button variant="ghost" onClick={() => setWithToken(!withToken)}>
          {withToken ? "Use a name and password" : "Use a token"}
        </Button>
      </fieldset>
      <p className="border-t pt-4 text-xs leading-5 text-muted">
        No password, or forgot it? Ask an admin for an invite. If this is your box, run{" "}
        <Code>porthole open</Code> on it, or <Code>npx porthole open</Code> in a checkout.
      </p>
    </Entrance>
  );
}

function PasswordForm(): ReactNode {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  return (
    <ProofForm proof={{ name, password }}>
      <Field label="Name">
        {(control) => (
          <Input
            {...control}
            required
            autoComplete="username"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        )}
      </Field>
      <Field label="Password">
        {(control) => (
          <Input
            {...control}
            type="password"
            required
            autoComplete="current-password"
            value={password}
            onChange={(event) => setPassword(event.target.value)}
          />
        )}
      </Field>
    </ProofForm>
  );
}

function TokenForm(): ReactNode {
  const [token, setToken] = useState("");
  return (
    <ProofForm proof={{ token: token.trim() }}>
      <Field label="Token" hint="The owner's is in owner.token, in Porthole's home (~/.porthole).">
        {(control) => (
          <Input
            {...control}
            type="password"
            required
            value={token}
            onChange={(event) => setToken(event.target.value)}
            className="font-mono"
          />
        )}
      </Field>
    </ProofForm>
  );
}

function ProofForm({ proof, children }: { proof: Proof; children: ReactNode }): ReactNode {
  const [error, submit, pending] = useActionState(() => enter(proof), undefined);
  return (
    <form action={submit} className="flex flex-col gap-3">
      {children}
      {error && !pending && <FormError>{error}</FormError>}
      <Button type="submit" variant="primary" disabled={pending}>
        Sign in
      </Button>
    </form>
  );
}

/** Returns what went wrong, if anything did. */
async function enter(proof: Proof): Promise<string | undefined> {
  try {
    await signIn(proof);
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
  if (location.pathname === "/signin") location.replace("/processes");
  else location.reload();
  return undefined;
}
