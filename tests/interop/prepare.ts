/** Installs whatever the interop tests lack. They themselves run with no network. */
import { installCodeServer } from "../support/code-server";
import { newestNode } from "../support/conda";
import { installOpenVscodeServer } from "../support/editors";
import { setup } from "../support/global-setup";
import { jdk25, kotlinc } from "../support/java";
import { installPm2 } from "../support/pm2";
import { ensurePrograms, INTELLIJ_JARS, JAVA_PACKAGES } from "../support/programs";

setup();
ensurePrograms({
  ...JAVA_PACKAGES,
  ...INTELLIJ_JARS,
  foreman: "ruby-foreman",
  "redis-server": "redis-server",
});
installCodeServer();
installOpenVscodeServer();
installPm2();
newestNode();
jdk25();
kotlinc();
