/** The relay answers these itself, so they are answered while an extension holds the host's thread. */

export interface UsageSample {
  time: number;
  memory_bytes: number;
  heap_bytes: number;
  cpu_percent: number;
  gc_percent: number;
  threads: number;
}

export interface StallReport {
  start_time: number;
  duration_ms: number;
  ongoing: boolean;
  gc_ms: number;
  stack: string[];
  plugin_id?: string;
}

export interface LoggedError {
  time: number;
  message: string;
  plugin_id?: string;
}

export interface HealthReport extends Omit<UsageSample, "time" | "gc_percent"> {
  heap_max_bytes: number;
  gc_count: number;
  gc_ms: number;
  /** Oldest first. */
  samples: UsageSample[];
  isStalled: boolean;
  /** Newest first, as are the errors. */
  freezes: StallReport[];
  freezes_total: number;
  errors: LoggedError[];
}

export interface HotFunction {
  name: string;
  location: string;
  time_ms: number;
}

export interface ProfileReport {
  duration_ms: number;
  samples: number;
  idle_ms: number;
  gc_ms: number;
  ide_ms: number;
  unknown_ms: number;
  /** Each one's functions are sorted, hottest first. */
  plugins: { plugin_id: string; time_ms: number; functions: HotFunction[] }[];
}

export interface HealthRequests {
  health(query: { samples: number; limit: number; offset: number; stackDepth: number }): HealthReport;
  profile(query: { durationMs: number; functions: number }): ProfileReport;
  /** `children` are the host's live ones, as far as it is known which extension started them. */
  activity(input: object): { isStalled: boolean; children: { pid: number; plugin_id: string }[] };
}
