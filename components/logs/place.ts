import {
  parseAsInteger,
  parseAsNativeArrayOf,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
} from "nuqs";
import { LEVELS } from "@/shared/log-records";

export const LOG_PLACE = {
  level: parseAsStringLiteral(LEVELS),
  text: parseAsString.withDefault(""),
  /** Each is `PATH=VALUE`. */
  where: parseAsNativeArrayOf(parseAsString),
  since: parseAsInteger,
  until: parseAsInteger,
  /** The moment from which records are shown. Without one, the view follows the latest. */
  at: parseAsInteger,
};

/** For a selection to take the filters out of the address when it moves to another run or stack. */
export const NO_LOG_PLACE = { level: null, text: null, where: null, since: null, until: null, at: null };

export function useLogPlace() {
  return useQueryStates(LOG_PLACE);
}
