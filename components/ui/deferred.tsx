import { type ComponentType, createElement, type ReactNode, useEffect, useState } from "react";
import { reloadIfUpgraded } from "../api/upgrades";

type Deferred<Props> = ComponentType<Props> & { preload: () => Promise<unknown> };

/**
 * A component whose code is fetched at first use. React's `lazy` suspends even when the code is there, and
 * React then keeps the fallback up for 300 ms.
 */
export function deferred<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  fallback: ReactNode = null,
): Deferred<Props> {
  let loaded: ComponentType<Props> | undefined;
  const preload = async (): Promise<ComponentType<Props>> => (loaded ??= await load());

  function Component(props: Props): ReactNode {
    const [state, setState] = useState<{ component?: ComponentType<Props>; error?: Error }>({
      component: loaded,
    });
    useEffect(() => {
      if (state.component) return;
      preload().then(
        (component) => setState({ component }),
        (error: Error) => {
          void reloadIfUpgraded();
          setState({ error });
        },
      );
    }, [state.component]);
    if (state.error) throw state.error;
    return state.component ? createElement(state.component, props) : fallback;
  }
  return Object.assign(Component, { preload });
}
