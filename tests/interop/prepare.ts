/** Installs whatever the interop tests lack. They themselves run with no network. */
import { installCodeServer } from "../support/code-server";
import { newestNode } from "../support/conda";
import { setup } from "../support/global-setup";
import { jdk25, kotlinc } from "../support/java";
import { ensurePrograms, INTELLIJ_JARS, JAVA_PACKAGES } from "../support/programs";

setup();
ensurePrograms({ ...JAVA_PACKAGES, ...INTELLIJ_JARS });
installCodeServer();
newestNode();
jdk25();
kotlinc();
