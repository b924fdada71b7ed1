import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata, Viewport } from "next";
import type { ReactNode } from "react";
import { TAKE_KEY_SCRIPT } from "@/components/api/keys";

export const metadata: Metadata = {
  title: { default: "Porthole", template: "%s · Porthole" },
  manifest: "/manifest.webmanifest",
};

// A phone's keyboard then shrinks the terminal instead of covering its prompt.
export const viewport: Viewport = { interactiveWidget: "resizes-content" };

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <head>
        <script>{TAKE_KEY_SCRIPT}</script>
      </head>
      <body>{children}</body>
    </html>
  );
}
