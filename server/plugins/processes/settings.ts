import { z } from "zod";
import type { Settings } from "../../kernel/settings";

export const processSettings = {
  keys: {
    retention: {
      run_mb: z.number().positive().default(256),
      total_mb: z.number().positive().default(5120),
      days: z.number().min(0).default(30),
      service_runs: z.int().min(1).default(100),
    },
    processes: {
      spare: z.array(z.string()).default(["tmux", "screen", "ssh-agent", "gpg-agent", "GradleDaemon"]),
    },
  },
} satisfies Settings;
