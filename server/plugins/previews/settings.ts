import { z } from "zod";
import type { Settings } from "../../kernel/settings";

const DOMAIN = /^(https?:\/\/)?(?:\*?\.)?((?:[a-z\d][a-z\d-]*\.)*[a-z][a-z\d-]*)\.?(?::(\d{1,5}))?\/?$/;

/** A wildcard domain. Its scheme and port are the dashboard's, unless it has its own. */
export interface Domain {
  name: string;
  protocol?: string;
  port?: string;
}

export const previewSettings = {
  keys: {
    preview: {
      domain: z
        .string()
        .trim()
        .toLowerCase()
        .refine((text) => parseDomain(text), "expected a domain, such as preview.example.com")
        .nullish(),
    },
  },
} satisfies Settings;

export function parseDomain(text: string | null | undefined): Domain | undefined {
  const [, protocol, name, port] = DOMAIN.exec(text ?? "") ?? [];
  return name && Number(port ?? 0) < 65_536 ? { name, protocol: protocol?.slice(0, -2), port } : undefined;
}
