import { expect, test } from "vitest";
import { dockerComposeFormat } from "../../server/plugins/stacks/formats/docker-compose";
import { stackLoader } from "../support/load-stack";

const load = stackLoader([dockerComposeFormat]);
const named = (name: string) => ({ "compose.yaml": `name: ${name}\nservices: {}` });

test.each<[string, Record<string, string>, object?]>([
  ["myshop", { "_My.Shop/compose.yaml": "services: {}" }],
  ["shop", named("shop")],
  ["shop-fix", { ...named("shop-${COPY:-main}"), ".env": "COPY=fix" }],
  ["later", { ...named("shop"), "more.yaml": "name: later" }, { overrides: ["more.yaml"] }],
  ["dotenv", { ...named("shop"), ".env": "COMPOSE_PROJECT_NAME=dotenv" }],
  [
    "shell",
    { ...named("shop"), ".env": "COMPOSE_PROJECT_NAME=dotenv" },
    { environment: { COMPOSE_PROJECT_NAME: "shell" } },
  ],
])("the Compose project is %s", (project, files, source) => {
  expect(load(files, source).composeProject).toBe(project);
});
