import { Key, type WebDriver, type WebElement } from "selenium-webdriver";
import { vi } from "vitest";

const PATIENCE = { timeout: 20_000, interval: 50 };

/** What the tests need of a page, over WebDriver, which waits for nothing by itself. */
export class DrivenPage {
  constructor(readonly driver: WebDriver) {}

  async goto(url: string) {
    await this.driver.get(url);
    await this.driver.executeScript(() => {
      const errors: string[] = (window.scriptErrors = []);
      addEventListener("error", ({ message }) => errors.push(message));
      addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));
      addEventListener("securitypolicyviolation", ({ violatedDirective }) => errors.push(violatedDirective));
    });
  }

  /** For script errors and CSP violations since the page has loaded. */
  async failOnErrors() {
    const errors: string[] = await this.driver.executeScript(() => window.scriptErrors ?? []);
    if (errors.length > 0) throw new Error(`The page had errors: ${errors.join("; ")}`);
  }

  /** The first that is shown and enabled. With `name`, its label or its text starts with that. */
  find(selector: string, name = ""): Promise<WebElement> {
    return vi.waitFor(async () => {
      const found = await this.driver.executeScript(
        (css: string, start: string) =>
          [...document.querySelectorAll(css)].find((one) => {
            // Not `one.labels`: WebKitGTK 2.50 can crash when it frees that list.
            const named = [...document.querySelectorAll("label")].find(({ control }) => control === one);
            const label = one.ariaLabel ?? (named ?? one).textContent;
            return (
              one.checkVisibility() &&
              !one.matches(":disabled, [aria-disabled=true]") &&
              label.trim().startsWith(start)
            );
          }),
        selector,
        name,
      );
      if (!found)
        throw new Error(`There is no ${selector} "${name}" in: ${await this.text("main, [role=dialog]")}`);
      return found;
    }, PATIENCE);
  }

  /** It tries again if the element is replaced or covered meanwhile. */
  async click(selector: string, name?: string) {
    await vi.waitFor(async () => (await this.find(selector, name)).click(), PATIENCE);
  }

  async fill(label: string, text: string) {
    await this.click("input, textarea", label);
    await this.type(text);
  }

  /** Into whatever has the focus. */
  async type(...keys: string[]) {
    await this.driver
      .actions()
      .sendKeys(...keys)
      .perform();
  }

  /** The last key, with the others held down. */
  async press(...keys: string[]) {
    const actions = this.driver.actions();
    for (const key of keys) actions.keyDown(key);
    for (const key of keys.toReversed()) actions.keyUp(key);
    await actions.perform();
  }

  /** Of all that match. */
  text(selector: string): Promise<string> {
    return this.driver.executeScript(
      (css: string) => Array.from(document.querySelectorAll(css), (one) => one.textContent).join("\n"),
      selector,
    );
  }

  /** Pastes into a field of the page, and empties it again. No browser lets a script simply read the clipboard. */
  async pastedInto(label: string) {
    const field = await this.find("input, textarea", label);
    await field.click();
    await this.press(Key.CONTROL, "v");
    const pasted = await field.getProperty("value");
    await this.press(Key.CONTROL, "a");
    await this.type(Key.BACK_SPACE);
    return pasted;
  }
}
