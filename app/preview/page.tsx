import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Doorway } from "@/components/previews/doorway";

export const metadata: Metadata = { title: "Opening the preview" };

export default function PreviewPage(): ReactNode {
  return <Doorway />;
}
