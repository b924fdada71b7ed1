import { type Extension, extensions } from "vscode";

interface Manifest {
  main?: string;
  isBuiltin?: boolean;
  activationEvents?: string[];
  contributes?: { languages?: { id?: string; extensions?: string[] }[] };
}

const manifestOf = (extension: Extension<unknown>): Manifest => extension.packageJSON as Manifest;

function languagesOf(extension: Extension<unknown>) {
  const declared = manifestOf(extension).contributes?.languages;
  return Array.isArray(declared) ? declared : [];
}

/** The extensions that a file of this language wakes. Others may serve it too, but do not say so. */
export function extensionsFor(language: string): Extension<unknown>[] {
  return extensions.all.filter((extension) => {
    const { main, activationEvents = [] } = manifestOf(extension);
    const isOwn = (): boolean => languagesOf(extension).some(({ id }) => id === language);
    return main && (activationEvents.includes(`onLanguage:${language}`) || isOwn());
  });
}

/** The endings of file names, by language, for the languages that an extension of the user's own serves. */
export function addedLanguages(): Map<string, string[]> {
  const endings = new Map<string, string[]>();
  for (const { id, extensions: more = [] } of extensions.all.flatMap(languagesOf))
    if (id) endings.set(id, [...(endings.get(id) ?? []), ...more]);
  const isAdded = (id: string): boolean => extensionsFor(id).some((one) => !manifestOf(one).isBuiltin);
  return new Map([...endings].filter(([id]) => isAdded(id)));
}
