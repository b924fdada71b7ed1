import { parseDotenv } from "../../../shared/dotenv";
import { PortholeError } from "../../kernel/errors";
import { validate } from "../../kernel/validate";
import { overInherited } from "./environment";
import type { LaunchRequest } from "./requests";
import { loginEnvironmentIn } from "./login/login-environment";
import { environmentVariables } from "./schemas";
import { workingDirectory } from "./working-directory";

type Request = Pick<LaunchRequest, "environment" | "working_directory"> & { dotenv?: string };

/** A launch's variables under those of its .env text, in which `$PATH` is the one that the run would have had. */
export async function withDotenv(request: Request, project: string): Promise<LaunchRequest["environment"]> {
  const { dotenv, environment } = request;
  if (!dotenv) return environment;
  const login = await loginEnvironmentIn(await workingDirectory(project, request.working_directory));
  const { variables, badLines } = parseDotenv(dotenv, {
    environment: overInherited(login.variables, environment ?? {}),
  });
  const [bad] = badLines;
  if (bad) throw new PortholeError("invalid_input", `Line ${bad.line} of the variables: ${bad.reason}.`);
  return validate(environmentVariables, { ...environment, ...variables }, "dotenv");
}
