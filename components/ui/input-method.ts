import type { KeyboardEvent } from "react";

/** The code of any key that an input method has taken. */
const TAKEN_KEY_CODE = 229;

/** Whether the key is meant for an input method, such as the Enter that confirms Japanese text. */
export function isForInputMethod({ nativeEvent }: KeyboardEvent): boolean {
  // Safari ends the composition before it sends the key that ended it, so there only the code tells.
  return nativeEvent.isComposing || nativeEvent.keyCode === TAKEN_KEY_CODE;
}
