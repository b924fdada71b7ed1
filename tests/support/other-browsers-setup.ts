export { ensureOtherBrowsers as setup } from "./other-browsers";
