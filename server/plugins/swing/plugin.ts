import pLimit from "p-limit";
import { z } from "zod";
import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { idesPlugin } from "../ides/plugin";
import { inspectorPlugin, uiTargetsPoint } from "../inspector/plugin";
import { type Jvm, jvmPlugin } from "../jvm/plugin";
import type { Services } from "../services";
import { LivePicture } from "./live-picture";
import { type Desk, pageOf, SwingTarget } from "./swing-target";

/** One JVM that is stopped must not hold up the list of pages. */
const LISTING_MS = 2000;

export const swingPlugin: Plugin<Services> = {
  id: "porthole.swing",
  name: "Swing",
  version: VERSION,
  description: "Gives the Inspector the windows of attached JVMs.",
  dependsOn: [inspectorPlugin.id, idesPlugin.id, jvmPlugin.id],
  activate(context) {
    const [ides, jvms] = [context.use(idesPlugin), context.use(jvmPlugin)];
    const desks = new WeakMap<Jvm, Desk>();

    context.contribute(uiTargetsPoint, {
      name: "swing",
      async list({ signal }) {
        const listed = async (jvm: Jvm) => {
          const asking = jvm.ask("swing.has_windows", {}, z.boolean(), { signal, timeoutMs: LISTING_MS });
          return (await asking.catch(() => false)) ? [pageOf(jvm)] : [];
        };
        return (await Promise.all(jvms.list().map(listed))).flat();
      },
      async find(pageId, call) {
        const jvm = jvms.find(pageId);
        if (!jvm) return undefined;
        await ides.admit(jvm.id, call);
        const desk = desks.get(jvm) ?? { jvm, livePicture: new LivePicture(jvm), inTurn: pLimit(1) };
        desks.set(jvm, desk);
        const detach = async () =>
          void (await context.dispatcher.call("ide_detach", { ide_id: jvm.id }, call));
        return new SwingTarget(desk, call.signal, detach);
      },
    });
  },
};
