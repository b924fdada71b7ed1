import type { ImageData } from "@/server/plugins/agents/schemas";

const PREFIX = "porthole.draft.";
const IMAGES = "images";

/** A message that has not been sent. It is stored in the browser, so fields may only be added. */
export interface Draft {
  text: string;
  /** The files that were chosen from the suggestions. */
  mentions: string[];
  images: ImageData[];
  /** For a chat that is yet to start. */
  place?: { engineId?: string; directory?: string; inWorktree?: boolean; branch?: string };
}

export const EMPTY_DRAFT: Draft = { text: "", mentions: [], images: [] };

const drafts = new Map<string, Draft>();
const listeners = new Set<() => void>();

export const draftKey = (userId: string, name: string): string => `${PREFIX}${userId}.${name}`;

export function watchDrafts(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The text is there at once. Images are too large for localStorage, and come a moment later. */
export function readDraft(key: string): Draft {
  const known = drafts.get(key);
  if (known) return known;
  const draft = { ...EMPTY_DRAFT, ...(JSON.parse(localStorage.getItem(key) ?? "{}") as Partial<Draft>) };
  drafts.set(key, draft);
  void withImages((store) => store.get(key) as IDBRequest<ImageData[] | undefined>).then(
    (images) => images && changeDraft(key, (now) => ({ images: [...images, ...now.images] })),
  );
  return draft;
}

export function changeDraft(key: string, change: (draft: Draft) => Partial<Draft>): void {
  const before = readDraft(key);
  const draft = { ...before, ...change(before) };
  drafts.set(key, draft);
  for (const listener of listeners) listener();

  const { images, ...rest } = draft;
  if (images !== before.images)
    void (images.length > 0
      ? withImages((store) => store.put(images, key))
      : withImages((store) => store.delete(key)));
  try {
    if (rest.text || rest.place) localStorage.setItem(key, JSON.stringify(rest));
    else localStorage.removeItem(key);
  } catch {
    // The storage is full, and the draft lasts as long as the page.
  }
}

/** So that the next person at this browser finds none. */
export async function forgetDrafts({ exceptOf }: { exceptOf?: string } = {}): Promise<void> {
  const isUnwanted = (key: IDBValidKey): boolean =>
    typeof key === "string" &&
    key.startsWith(PREFIX) &&
    !(exceptOf && key.startsWith(draftKey(exceptOf, "")));
  for (const key of Object.keys(localStorage).filter(isUnwanted)) localStorage.removeItem(key);
  const keys = (await withImages((store) => store.getAllKeys())) ?? [];
  for (const key of keys.filter(isUnwanted)) await withImages((store) => store.delete(key));
}

let database: Promise<IDBDatabase> | undefined;

/** Undefined in a browser that refuses, where images last as long as the page. */
async function withImages<Result>(
  work: (store: IDBObjectStore) => IDBRequest<Result>,
): Promise<Result | undefined> {
  try {
    database ??= resultOf(
      Object.assign(indexedDB.open("porthole.drafts", 1), {
        onupgradeneeded(this: IDBOpenDBRequest) {
          this.result.createObjectStore(IMAGES);
        },
      }),
    );
    return await resultOf(work((await database).transaction(IMAGES, "readwrite").objectStore(IMAGES)));
  } catch {
    return undefined;
  }
}

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}
