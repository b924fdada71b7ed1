/** Clocks that run in the page. They are text because tsx adds calls of its own to compiled functions. */
import type { Browser } from "@playwright/test";
import { launchChromium } from "../../tests/support/chromium";
import type { Bench } from "./workload";

export const VIEWPORT = { width: 1440, height: 900 };
const TERMINAL = ".xterm-rows";

/** Without WebGL a terminal draws its text into the DOM, where it can be read. There is no GPU in any case. */
export async function launchBrowser(bench: Bench): Promise<Browser> {
  return bench.own(await launchChromium(["--disable-3d-apis"]));
}

/** Resolves with the page's clock, once the frame that shows a text is painted. */
const whenPainted = (text: string, within: string): string => `new Promise((resolve) => {
  const look = () => {
    if (!document.querySelector("${within}")?.textContent.includes(${JSON.stringify(text)})) requestAnimationFrame(look);
    else setTimeout(() => resolve(performance.now()));
  };
  requestAnimationFrame(look);
})`;

/** Sets `window.painted` to the milliseconds from the start of the visit until a terminal shows a text. */
export const watchVisit = (text: string): string => `window.painted = ${whenPainted(text, TERMINAL)};`;

/** The same, from the next event of a type. */
export const watchFor = (eventType: string, text: string, within = TERMINAL): string =>
  `window.painted = new Promise((resolve) => {
    const start = ({ timeStamp }) => ${whenPainted(text, within)}.then((time) => resolve(time - timeStamp));
    addEventListener("${eventType}", start, { once: true, capture: true });
  }); undefined`;

/** Sets `window.frameCount` to how many frames it takes from the next key until the terminal shows a text. */
export const countFramesTo = (text: string): string =>
  `window.frameCount = new Promise((resolve) => {
    let frames = 0;
    const look = () => {
      frames += 1;
      if (document.querySelector(".xterm-screen").textContent.includes(${JSON.stringify(text)})) resolve(frames);
      else requestAnimationFrame(look);
    };
    addEventListener("keydown", () => requestAnimationFrame(look), { once: true, capture: true });
  }); undefined`;
