import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect } from "./browser";

export async function expectAccessible(page: Page): Promise<void> {
  // A toast or a loading note that fades meanwhile would be caught half transparent.
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.evaluate(() => {
    for (const animation of document.getAnimations())
      if (animation instanceof CSSTransition) animation.finish();
  });
  // Every rule still runs. This only spares axe from describing each element that passes.
  const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"] });
  const { violations } = await axe.setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    ),
  ).toEqual([]);
}

/** Controls that reach past the edge of the window. */
export async function cutOffControls(page: Page): Promise<string[]> {
  return page
    .locator("button:visible, a:visible, input:visible")
    .evaluateAll((controls) =>
      controls
        .filter((control) => control.getBoundingClientRect().right > innerWidth)
        .map((control) => control.outerHTML),
    );
}

/** What the page shows now is accessible in both schemes, and fits a phone. */
export async function expectPresentable(page: Page): Promise<void> {
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 780 });
  await expectAccessible(page);
  expect(await cutOffControls(page)).toEqual([]);
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 1280, height: 720 });
}
