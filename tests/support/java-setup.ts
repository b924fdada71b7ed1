import { ensurePrograms, JAVA_PACKAGES } from "./programs";

export function setup() {
  ensurePrograms(JAVA_PACKAGES);
}
