import createRouter, { type HTTPMethod } from "find-my-way";
import { PortholeError } from "../kernel/errors";
import type { HttpRoute } from "../kernel/points";

export const API_PATH = /^\/(api|trpc|mcp|stream)(\/|$)/;

export interface RouteMatch {
  route: HttpRoute;
  params: Record<string, string>;
}

/** The routes of the built-in plugins, which are all active before the gateway is. */
export class Routes {
  // A batch of tRPC calls names them all in one segment.
  readonly #router = createRouter({ maxParamLength: Infinity });
  readonly #methods: string[];

  constructor(routes: readonly HttpRoute[]) {
    this.#methods = [...new Set(routes.flatMap(({ methods }) => methods))];
    for (const route of routes) this.#router.on(route.methods as HTTPMethod[], route.path, () => {}, route);
  }

  /** Whether a path is a program's business, and so never answered with a page. */
  isApiPath(path: string): boolean {
    return API_PATH.test(path) || this.#methodsAt(path).length > 0;
  }

  find(method: string, path: string): RouteMatch {
    const match = this.#match(method, path);
    if (match) return match;
    const methods = this.#methodsAt(path);
    if (methods.length === 0)
      throw new PortholeError("not_found", `There is no route at ${path.slice(0, 200)}.`);
    throw new PortholeError("invalid_input", `This route takes ${methods.join(" or ")}, not ${method}.`);
  }

  #methodsAt(path: string): string[] {
    return this.#methods.filter((method) => this.#match(method, path));
  }

  #match(method: string, path: string): RouteMatch | undefined {
    const found = this.#router.find(method as HTTPMethod, path);
    if (!found || Object.values(found.params).includes("")) return undefined;
    return { route: found.store as HttpRoute, params: found.params as RouteMatch["params"] };
  }
}
