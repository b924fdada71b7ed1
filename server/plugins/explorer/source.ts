import type { ExtensionPoint, Release } from "../../kernel/extensions";
import type { CallContext } from "../../kernel/tool";
import type { Disk } from "./disk";
import type { DescriptorModel, IdeModel, TopicModel } from "./model";
import type { IdeInfo } from "./schemas";

/** Where an IDE is. It crosses to a worker thread, so it is plain data. */
export interface IdeLocation {
  /** Two locations with the same real path are the same IDE. */
  path: string;
  name: string;
  version?: string;
}

/** The folders that a running program was started with, in place of its install's usual ones. */
export interface UserFolders {
  extensionsPath: string;
  dataPath: string;
}

export interface TopicSearch {
  topics: TopicModel[];
  warnings: string[];
}

/** Searches the plugin at `path`, on the server's thread. The result is kept until what `disk` has seen changes. */
export type TopicFinder = (path: string, disk: Disk, shouldStop: () => boolean) => Promise<TopicSearch>;

/** Installs that are read from disk, whether or not they run. */
export interface DiskSource {
  kind: string;
  /** Looks in the usual places. */
  discover(disk: Disk): Promise<IdeLocation[]>;
  /** Undefined unless `path` is a whole install. */
  installAt(path: string, disk: Disk): Promise<IdeLocation | undefined>;
  /** Undefined if `path` holds nothing of this kind: no install, and no plugins. */
  recognise(path: string, disk: Disk): Promise<IdeLocation | undefined>;
  /** For a kind whose command line can choose its folders: what runs now. The first gets its install's own row. */
  running?(): Promise<(IdeLocation & { folders: UserFolders })[]>;
  /** A module that exports `read`, an `IdeReader`. Only the worker thread loads it. */
  readerPath: string;
  findTopics?: TopicFinder;
}

/** One running program, which is asked instead of indexed. It is contributed while it is there to be asked. */
export interface LiveSource {
  /** Its `ide_id`. */
  id: string;
  kind: string;
  name: string;
  version?: string;
  /** Absent for the server itself. */
  pid?: number;
  /** The path that it was started from. The Explorer lists that install too. */
  install?: string;
  /** Tells which row of its install is its own, if that runs with several. */
  extensionsPath?: string;
  /** It is read again when its install changes, too. */
  followsInstall?: boolean;
  window?(): IdeInfo["window"];
  /** Whether a caller may read the text of its plugins' errors. */
  showsErrors?(call: CallContext): boolean;
  /** Differs whenever `read` would. Every query asks for it, so it must be cheap. */
  fingerprint(): Promise<string>;
  /** `declared` is its install as read from disk, and must not be changed. */
  read(declared?: IdeModel): Promise<IdeModel>;
  /** For a program that tells of its changes by itself. The others' show at the next query. */
  onChange?(listener: () => void): Release;
  findTopics?: TopicFinder;
}

export type IdeSource = DiskSource | LiveSource;

/** What a reader works with. */
export interface Scan {
  /** The result is cached until something that was looked at through this changes. */
  disk: Disk;
  /** An empty directory, removed afterwards. */
  scratch: string;
  /** Reads each item in turn, and reports the progress. */
  each<Item>(items: Item[], read: (item: Item) => Promise<void>): Promise<void>;
  descriptor(path: string, text: string): DescriptorModel;
}

export type IdeReader = (path: string, scan: Scan, folders?: UserFolders) => Promise<IdeModel>;

export const ideSourcesPoint: ExtensionPoint<IdeSource> = {
  id: "porthole.ideSources",
  description:
    "Kinds of install that the Explorer can find and read, and the running programs that it can ask.",
  nameOf: (source) => ("id" in source ? source.id : source.kind),
};
