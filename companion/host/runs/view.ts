import { commands, Disposable, window, workspace } from "vscode";
import type { Link } from "../link";
import { registerActions } from "./actions";
import { itemOf } from "./items";
import { Listing } from "./listing";
import type { Row } from "./rows";
import { SocketApi } from "./socket-api";
import { Terminals } from "./terminals";

/** Porthole's view in the editor: the workspace's runs and services. */
export function showRuns(link: Link): Disposable {
  const api = new SocketApi(link);
  const listing = new Listing(api);
  const terminals = new Terminals(api, listing);
  const view = window.createTreeView<Row>("porthole.runs", {
    treeDataProvider: {
      onDidChangeTreeData: listing.onChange,
      getTreeItem: itemOf,
      getChildren: (row) => (row?.kind === "stack" ? row.services : listing.rows),
    },
  });

  const isShown = (): boolean => view.visible || terminals.areOpen;
  const follow = (): void => listing.follow(api.home !== undefined && isShown());
  return Disposable.from(
    view,
    listing,
    terminals,
    registerActions(api, listing, terminals),
    view.onDidChangeVisibility(follow),
    terminals.onChange(follow),
    workspace.onDidChangeWorkspaceFolders(() => isShown() && listing.refresh()),
    api.onHomeChange(() => {
      void commands.executeCommand("setContext", "porthole.connected", api.home !== undefined);
      follow();
      if (!api.home) void listing.refresh();
    }),
  );
}
