import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SearchView } from "@/components/search/search-view";
import { CurrentView } from "@/components/shell/current-view";

export const metadata: Metadata = { title: "Search output" };

export default function SearchPage(): ReactNode {
  return (
    <CurrentView path="/search">
      <SearchView />
    </CurrentView>
  );
}
